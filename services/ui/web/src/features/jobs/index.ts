import { lazy, type Feature } from "../../kit";
import { jobsOf } from "./list";
import { t } from "./messages";

export default {
  panes: [
    {
      id: "jobs",
      order: 20,
      title: () => t.title,
      badge: (session) => jobsOf(session).filter((job) => !job.finished).length,
      view: lazy(async () => (await import("./JobsPane")).JobsPane),
    },
  ],
  cards: {
    job: {
      target: ({ args }) =>
        [args.action, args.session_id, args.input, args.until].filter((part) => typeof part === "string").join(" "),
      // What the user does in the pane shows there already.
      opens: ({ result }) => result?.outcome === "failed",
    },
  },
} satisfies Feature;
