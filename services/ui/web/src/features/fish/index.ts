import { lazy, type Feature } from "../../kit";

export default {
  overlays: [lazy(async () => (await import("./Overlay")).Overlay)],
} satisfies Feature;
