// Cards for the tools that the agent carries out itself.

import { lazy, type Feature } from "../../kit";

export default {
  cards: {
    task: {
      opens: ({ state, result }) => state === "running" || result?.outcome === "failed",
      view: lazy(async () => (await import("./TaskCard")).TaskCard),
    },
    todo: { target: ({ result }) => result?.output ?? "" },
    ask_user: { opens: ({ result }) => result !== undefined },
  },
} satisfies Feature;
