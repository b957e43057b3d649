import { catalogue, lazy, type Feature } from "../../kit";

// The page's other words load with it.
const t = catalogue({ title: "Automation" }, { title: "自动化" });

export default {
  pages: [
    {
      id: "automation",
      order: 20,
      icon: "clock",
      title: () => t.title,
      view: lazy(async () => (await import("./Automation")).Automation),
    },
  ],
} satisfies Feature;
