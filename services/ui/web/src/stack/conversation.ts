// What the page draws of a session. Only the code in fold/ changes it.

import type { Budget, Mode, Todo } from "../event.gen";
import type { EventOf } from "./log";
import type { Call, Message, Row, Spent } from "./row";

export interface Turn {
  started: string;
  message?: string;
  stopping: boolean;
  /** The reply that is awaited is a summary of the history. */
  compacting?: boolean;
  spent: Spent;
  lastCommand?: Call;
}

export interface Conversation {
  /** Undefined unless the session exists. */
  start?: EventOf<"session.started" | "preset.changed">;
  cwd: string;
  title: string;
  archived?: boolean;
  mode: Mode;
  /** Undefined for the model of the user's settings. */
  model?: string;
  budget: Budget;
  rows: Row[];
  /** Each row's place in `rows`, by its id. */
  index: Map<string, number>;
  /** The last message to reach the model. */
  prompt?: Message;
  queue: Message[];
  approvals: EventOf<"approval.requested">[];
  /** The ids of the calls that have no result yet. */
  open: string[];
  calls: number;
  /** The paths that each turn changed, by its id. */
  changed: Map<string, Set<string>>;
  turn?: Turn;
  /** The id of the Retry row of the reply that is awaited. */
  retry?: string;
  /** Why nothing happens until someone continues. */
  hold?: "paused" | "failed" | "interrupted";
  /** The reason of the last pause. */
  pausedFor?: string;
  /** Whether the last answer is a plan that waits for approval. */
  plan?: boolean;
  todos: Todo[];
  spent: Spent;
  /** How many dollars of `spent` are each subagent's, by its session. */
  charged: Map<string, number>;
  /** Tokens in the last request and its reply, and the most that the model takes, if that is known. */
  context: number;
  contextLimit?: number;
}

export const nothing: Spent = { prompt: 0, cached: 0 };

export function emptyConversation(): Conversation {
  const lists = { rows: [], index: new Map<string, number>(), queue: [], approvals: [], open: [], todos: [] };
  return {
    ...lists,
    changed: new Map(),
    charged: new Map(),
    cwd: "",
    title: "",
    mode: "ask",
    budget: {},
    calls: 0,
    spent: nothing,
    context: 0,
  };
}

export function find(c: Conversation, id: string | undefined): Row | undefined {
  return c.rows[c.index.get(id ?? "") ?? -1];
}

export function findCall(c: Conversation, id: string): Call | undefined {
  const row = find(c, id);
  return row?.kind === "call" ? row : undefined;
}

/** Replaces the row that has this id, or adds one. */
export function put(c: Conversation, row: Row) {
  const place = c.index.get(row.id) ?? c.rows.length;
  c.index.set(row.id, place);
  c.rows[place] = row;
}
