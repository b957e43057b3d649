import { chatCommands } from "../chat/commands";
import type { Session } from "../stack/session";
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

const commands = [...chatCommands, ...all.flatMap((feature) => feature.commands ?? [])];

/** A subagent has none, since it answers only to its parent. */
export function commandsFor(session: Session) {
  const { start } = session.conversation.value;
  return commands
    .filter((command) => start && !start.data.lineage && (command.applies?.(session) ?? true))
    .map((command) => ({ name: command.name, title: command.title(), run: () => command.run(session) }));
}
