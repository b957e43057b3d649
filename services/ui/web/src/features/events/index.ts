import { lazy, type Feature } from "../../kit";
import { t } from "./messages";

export default {
  panes: [{ id: "events", order: 90, title: () => t.title, view: lazy(async () => (await import("./Events")).Events) }],
} satisfies Feature;
