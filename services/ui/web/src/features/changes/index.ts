import { catalogue, lazy, type Card, type Feature } from "../../kit";
import { counts, writtenBy } from "./data";

const t = catalogue({ title: "Changes" }, { title: "改动" });

const change: Card = {
  summary(call) {
    const written = writtenBy(call);
    return written ? counts(written) : "";
  },
  view: lazy(async () => (await import("./ChangeCard")).ChangeCard),
};

export default {
  panes: [
    {
      id: "changes",
      order: 10,
      title: () => t.title,
      badge(session) {
        const steps = new Set<number>();
        for (const { type, data } of session.events.value) {
          if (type === "checkpoint.recorded" && data.files > 0) steps.add(data.step);
          if (type === "undo.finished" && data.complete) steps[data.redo ? "add" : "delete"](data.step);
        }
        return steps.size;
      },
      view: lazy(async () => (await import("./ChangesPane")).ChangesPane),
    },
  ],
  cards: { write: change, edit: change },
} satisfies Feature;
