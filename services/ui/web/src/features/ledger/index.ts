import { catalogue, lazy, type Feature } from "../../kit";

// The page's other words load with it.
const t = catalogue({ title: "Ledger" }, { title: "功德簿" });

export default {
  pages: [
    {
      id: "ledger",
      order: 10,
      icon: "chart",
      title: () => t.title,
      view: lazy(async () => (await import("./Ledger")).Ledger),
    },
  ],
} satisfies Feature;
