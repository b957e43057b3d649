import type { Feature } from "./feature";

const all = Object.values(
  import.meta.glob<Feature>("../features/*/index.{ts,tsx}", { eager: true, import: "default" }),
);

const byOrder = (a: { order: number }, b: { order: number }) => a.order - b.order;

export const panes = all.flatMap((feature) => feature.panes ?? []).sort(byOrder);
export const pages = all.flatMap((feature) => feature.pages ?? []).sort(byOrder);
export const overlays = all.flatMap((feature) => feature.overlays ?? []);
export const cards = new Map(all.flatMap((feature) => Object.entries(feature.cards ?? {})));
export const FirstRun = all.find((feature) => feature.firstRun)?.firstRun;
