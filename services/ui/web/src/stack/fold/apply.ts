// The one fold from a session's events to what the page draws. It has no clock and does no I/O.

import { emptyConversation, put, type Conversation } from "../conversation";
import type { EventOf, LogEvent } from "../log";
import { applyToCalls } from "./calls";
import { applyToQueue } from "./queue";
import { applyToTurn } from "./turn";

/** Gives the conversation after the event. It is usually c itself, changed. */
export function apply(c: Conversation, event: LogEvent): Conversation {
  if (event.type === "session.deleted") return emptyConversation();
  if (event.type === "history.inherited") return inherit(c, event);
  applyToSession(c, event);
  applyToQueue(c, event);
  applyToTurn(c, event);
  applyToCalls(c, event);
  return c;
}

function applyToSession(c: Conversation, event: LogEvent) {
  switch (event.type) {
    case "session.started":
    case "preset.changed":
      [c.start, c.cwd, c.mode, c.model] = [event, event.body?.cwd ?? "", event.data.mode, event.data.model?.name];
      c.budget = event.data.budget ?? {};
      break;
    case "session.configured":
      c.mode = event.data.mode ?? c.mode;
      c.budget = event.data.budget ?? c.budget;
      if (event.data.model) c.model = event.data.model.name;
      break;
    case "session.renamed":
      c.title = event.body?.title ?? "";
      break;
    case "session.archived":
      c.archived = event.data.archived;
      break;
    case "notice.posted":
      put(c, { kind: "notice", id: event.id, about: "told", text: event.body?.text ?? "" });
      break;
    case "todo.updated":
      c.todos = event.body?.items ?? [];
      break;
    case "plan.proposed":
      c.plan = true;
  }
}

/** Takes the rows of another session's events, and nothing that they left waiting. */
function inherit(own: Conversation, event: EventOf<"history.inherited">): Conversation {
  const { start, cwd, mode, model, budget, archived, calls, spent } = own;
  let c = own;
  for (const past of event.body?.events ?? []) {
    try {
      c = apply(c, past as LogEvent);
    } catch {
      // An imported file may hold anything.
    }
  }
  Object.assign(c, { start, cwd, mode, model, budget, archived, calls, spent });
  if (!event.data.last) return c;
  for (const row of c.rows) {
    if (row.kind === "call") put(c, { ...row, step: 0, subagent: undefined, state: "finished" });
    if (row.kind === "retry") put(c, { ...row, due: undefined });
  }
  put(c, { kind: "notice", id: event.id, about: "inherited", text: "" });
  return { ...c, queue: [], approvals: [], open: [], turn: undefined, retry: undefined, hold: undefined, plan: false };
}
