import { catalogue, lazy, type Feature } from "../../kit";

const t = catalogue({ title: "Settings" }, { title: "设置" });

export default {
  pages: [
    {
      id: "settings",
      order: 90,
      icon: "sliders",
      title: () => t.title,
      view: lazy(async () => (await import("./SettingsPage")).SettingsPage),
    },
  ],
} satisfies Feature;
