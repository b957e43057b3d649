// The one fold from a session's events to what the page draws. It has no clock and does no I/O.

import type { Mode, Usage } from "../event.gen";
import type { EventOf, LogEvent } from "./log";
import type { Call, Message, Row, Spent } from "./row";

export interface Turn {
  started: string;
  stopping: boolean;
  spent: Spent;
  lastCommand?: Call;
}

export interface Conversation {
  /** Undefined until session.started has been read. */
  start?: EventOf<"session.started">;
  cwd: string;
  title: string;
  mode: Mode;
  /** Undefined for the model of the user's settings. */
  model?: string;
  rows: Row[];
  /** Each row's place in `rows`, by its id. */
  index: Map<string, number>;
  queue: Message[];
  approvals: EventOf<"approval.requested">[];
  /** The ids of the calls that have no result yet. */
  open: string[];
  calls: number;
  turn?: Turn;
  /** The id of the Retry row of the reply that is awaited. */
  retry?: string;
  /** Why nothing happens until someone continues. */
  hold?: "paused" | "failed" | "interrupted";
  spent: Spent;
  /** Tokens in the last request and its reply. */
  context: number;
}

const nothing: Spent = { prompt: 0, cached: 0 };

export function emptyConversation(): Conversation {
  const lists = { rows: [], index: new Map<string, number>(), queue: [], approvals: [], open: [] };
  return { ...lists, cwd: "", title: "", mode: "ask", calls: 0, spent: nothing, context: 0 };
}

/** Folds an event into c. */
export function apply(c: Conversation, event: LogEvent) {
  applyToSession(c, event);
  applyToQueue(c, event);
  applyToTurn(c, event);
  applyToCalls(c, event);
}

function applyToSession(c: Conversation, event: LogEvent) {
  switch (event.type) {
    case "session.started":
    case "session.configured":
      if (event.type === "session.started") [c.start, c.cwd] = [event, event.body?.cwd ?? ""];
      c.mode = event.data.mode ?? c.mode;
      if (event.data.model) c.model = event.data.model.name;
      break;
    case "session.paused":
      c.hold = "paused";
      endRetries(c);
      break;
    case "session.resumed":
      c.hold = undefined;
      break;
    case "notice.posted":
      put(c, { kind: "notice", id: event.id, text: event.body?.text ?? "" });
  }
}

function applyToQueue(c: Conversation, event: LogEvent) {
  const change = (id: string, to: Partial<Message>) => c.queue.map((m) => (m.id === id ? { ...m, ...to } : m));
  switch (event.type) {
    case "message.queued": {
      const text = event.body?.text ?? "";
      c.queue = [...c.queue, { kind: "message", id: event.data.message, text, steer: event.data.steer ?? false }];
      c.title ||= /.{0,200}/u.exec(text.trimStart())?.[0] ?? "";
      if (c.hold !== "paused" || !c.turn) c.hold = undefined;
      break;
    }
    case "message.edited":
      c.queue = change(event.data.message, { text: event.body?.text ?? "" });
      break;
    case "message.steered":
      c.queue = change(event.data.message, { steer: true });
      break;
    case "message.deleted":
      c.queue = c.queue.filter((m) => m.id !== event.data.message);
      break;
    case "message.delivered":
    case "turn.started": {
      const message = c.queue.find((m) => m.id === event.data.message);
      c.queue = c.queue.filter((m) => m !== message);
      if (message) put(c, { ...message, steer: event.type === "message.delivered" });
      break;
    }
    case "queue.reordered": {
      const front = new Set(event.data.order?.flatMap((id) => c.queue.filter((m) => m.id === id)));
      c.queue = [...front, ...c.queue.filter((m) => !front.has(m))];
    }
  }
}

function applyToTurn(c: Conversation, event: LogEvent) {
  switch (event.type) {
    case "turn.started":
      c.turn = { started: event.time, stopping: false, spent: nothing };
      c.hold = undefined;
      break;
    case "turn.interrupted":
      c.turn &&= { ...c.turn, stopping: true };
      c.hold = event.data.release ? undefined : "interrupted";
      c.approvals = [];
      break;
    case "model.failed": {
      const { attempt, retry_ms, usage } = event.data;
      if (usage) spend(c, usage);
      if (!retry_ms) break; // the turn's end has the error
      c.retry ??= event.id;
      const due = Date.parse(event.time) + retry_ms;
      put(c, { kind: "retry", id: c.retry, attempts: attempt, error: event.body?.error ?? event.data.code, due });
      break;
    }
    case "model.replied": {
      const { usage, cost_usd, think_ms = 0 } = event.data;
      const { text = "", reasoning = "", calls = [] } = event.body ?? {};
      endRetries(c);
      spend(c, usage, cost_usd);
      c.context = usage.prompt + usage.completion;
      if (text.trim() || reasoning.trim()) put(c, { kind: "reply", id: event.id, text, reasoning, thinkMS: think_ms });
      for (const call of calls) addCall(c, call.call, call.tool, parse(call.arguments), false);
      break;
    }
    case "turn.finished": {
      const { outcome, steps, code = "" } = event.data;
      const { started = event.time, spent = nothing, lastCommand } = c.turn ?? {};
      const ms = Date.parse(event.time) - Date.parse(started);
      endRetries(c);
      put(c, {
        kind: "ending",
        id: event.id,
        outcome,
        error: event.body?.error ?? code,
        steps,
        ms,
        spent,
        lastCommand,
      });
      c.turn = undefined;
      if (outcome === "failed") c.hold = "failed";
    }
  }
}

function applyToCalls(c: Conversation, event: LogEvent) {
  const settle = (id: string) => (c.approvals = c.approvals.filter((a) => a.data.call !== id));
  switch (event.type) {
    case "tool.requested":
      addCall(c, event.data.call, event.data.tool, event.body?.args, true);
      break;
    case "approval.requested":
      c.approvals = [...c.approvals, event];
      changeCall(c, event.data.call, { state: "approval" });
      break;
    case "approval.answered":
      settle(event.data.call);
      changeCall(c, event.data.call, { state: "waiting" });
      break;
    case "tool.started":
      changeCall(c, event.data.call, { state: "running", started: event.time });
      break;
    case "tool.finished": {
      settle(event.data.call);
      c.open = c.open.filter((id) => id !== event.data.call);
      const call = changeCall(c, event.data.call, {
        state: "finished",
        result: { ...event.data, output: "", ...event.body },
      });
      if (c.turn && event.data.exit !== undefined && !call?.byUser) c.turn = { ...c.turn, lastCommand: call };
    }
  }
}

function find(c: Conversation, id: string | undefined): Row | undefined {
  return c.rows[c.index.get(id ?? "") ?? -1];
}

export function findCall(c: Conversation, id: string): Call | undefined {
  const row = find(c, id);
  return row?.kind === "call" ? row : undefined;
}

/** Replaces the row that has this id, or adds one. */
function put(c: Conversation, row: Row) {
  const place = c.index.get(row.id) ?? c.rows.length;
  c.index.set(row.id, place);
  c.rows[place] = row;
}

function addCall(c: Conversation, id: string, tool: string, given: unknown, byUser: boolean) {
  const args = (typeof given === "object" ? { ...given } : {}) as Call["args"];
  put(c, { kind: "call", id, step: ++c.calls, tool, args, byUser, state: "waiting" });
  c.open = [...c.open, id];
}

function changeCall(c: Conversation, id: string, to: Partial<Call>): Call | undefined {
  const row = findCall(c, id);
  if (!row) return;
  const call = { ...row, ...to };
  put(c, call);
  return call;
}

function endRetries(c: Conversation) {
  const row = find(c, c.retry);
  if (row?.kind === "retry") put(c, { ...row, due: undefined });
  c.retry = undefined;
}

function spend(c: Conversation, usage: Usage, cost?: number) {
  const add = (to: Spent): Spent => ({
    prompt: to.prompt + usage.prompt,
    cached: to.cached + usage.cached,
    cost: cost === undefined ? to.cost : cost + (to.cost ?? 0),
  });
  c.spent = add(c.spent);
  c.turn &&= { ...c.turn, spent: add(c.turn.spent) };
}

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return { arguments: json };
  }
}
