import { findCall, put, type Conversation } from "../conversation";
import type { LogEvent } from "../log";
import type { Call } from "../row";

export function applyToCalls(c: Conversation, event: LogEvent) {
  const settle = (id: string) => (c.approvals = c.approvals.filter((a) => a.data.call !== id));
  switch (event.type) {
    case "model.replied":
      for (const call of event.body?.calls ?? [])
        addCall(c, call.call, call.tool, parse(call.arguments), event.data.turn);
      break;
    case "subagent.started":
      changeCall(c, event.data.call, { state: "running", started: event.time, subagent: event.data.subagent });
      break;
    case "tool.requested":
      addCall(c, event.data.call, event.data.tool, event.body?.args);
      break;
    case "approval.requested":
      c.approvals = [...c.approvals, event];
      changeCall(c, event.data.call, { state: "approval" });
      break;
    case "approval.answered":
      settle(event.data.call);
      changeCall(c, event.data.call, {
        state: "waiting",
        allowed: event.data.allow ? { always: event.data.always ?? false, time: event.time } : undefined,
      });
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

function addCall(c: Conversation, id: string, tool: string, given: unknown, turn?: string) {
  const args = (typeof given === "object" ? { ...given } : {}) as Call["args"];
  put(c, {
    kind: "call",
    id,
    step: ++c.calls,
    tool,
    args,
    turn,
    prompt: turn === undefined ? undefined : c.prompt,
    byUser: turn === undefined,
    state: "waiting",
  });
  c.open = [...c.open, id];
}

function changeCall(c: Conversation, id: string, to: Partial<Call>): Call | undefined {
  const row = findCall(c, id);
  if (!row) return;
  const call = { ...row, ...to };
  put(c, call);
  return call;
}

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return { arguments: json };
  }
}
