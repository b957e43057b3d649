// The kinds of row in a conversation.

import type { ToolFinished, TurnOutcome } from "../event.gen";

/** A tool call, by the model or by the user. */
export interface Call {
  kind: "call";
  id: string;
  /** It is the session's Nth call, or 0 if it was inherited from another. */
  step: number;
  tool: string;
  args: Record<string, unknown>;
  byUser: boolean;
  /** The message that the model was working on. */
  prompt?: Message;
  /** How the user allowed it, if they were asked. */
  allowed?: { always: boolean; time: string };
  /** Of a call by the model. */
  turn?: string;
  state: "waiting" | "approval" | "running" | "finished";
  /** When a worker claimed it. */
  started?: string;
  /** The session that does the work of a `task` call. */
  subagent?: string;
  /** `output` is what the model read, and `data` the tool's own structure. */
  result?: ToolFinished & { output: string; data?: unknown };
}

export interface Message {
  kind: "message";
  id: string;
  /** The id of its message.queued. */
  event: string;
  text: string;
  /** Data URLs. */
  images?: string[];
  steer: boolean;
}

export interface Reply {
  kind: "reply";
  id: string;
  text: string;
  reasoning: string;
  thinkMS: number;
  /** The model is still writing it, so it is not in the log. */
  writing?: boolean;
}

/** The failed attempts at one reply. */
export interface Retry {
  kind: "retry";
  id: string;
  attempts: number;
  code: string;
  error: string;
  /** When the next attempt is due, for as long as the reply is awaited. */
  due?: number;
}

interface Notice {
  kind: "notice";
  id: string;
  about: "told" | "summary" | "inherited";
  text: string;
}

export interface Spent {
  prompt: number;
  cached: number;
  /** Undefined where the model's prices are unknown. */
  cost?: number;
}

/** The end of a turn, under the turn's id. */
export interface Ending {
  kind: "ending";
  id: string;
  outcome: TurnOutcome;
  code: string;
  error: string;
  steps: number;
  ms: number;
  spent: Spent;
  lastCommand?: Call;
  /** The message that began it. */
  message?: string;
  /** How many paths it changed. */
  files: number;
}

/** A row is replaced, never changed, so that one that is the same need not be drawn again. */
export type Row = Call | Message | Reply | Retry | Notice | Ending;
