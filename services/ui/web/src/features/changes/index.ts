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
        let steps = 0;
        for (const event of session.events.value) {
          if (event.type === "checkpoint.recorded" && event.data.files > 0) steps++;
          if (event.type === "undo.finished" && event.data.complete) steps += event.data.redo ? 1 : -1;
        }
        return steps;
      },
      view: lazy(async () => (await import("./ChangesPane")).ChangesPane),
    },
  ],
  cards: { write: change, edit: change },
} satisfies Feature;
