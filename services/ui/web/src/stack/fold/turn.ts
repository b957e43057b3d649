import { find, findCall, nothing, put, type Conversation } from "../conversation";
import type { LogEvent } from "../log";
import type { Spent } from "../row";

export function applyToTurn(c: Conversation, event: LogEvent) {
  switch (event.type) {
    case "turn.started":
      c.turn = { started: event.time, message: event.data.message, stopping: false, spent: nothing };
      if (!event.data.compact) c.hold = undefined;
      break;
    case "compaction.started":
      endRetries(c);
      c.turn &&= { ...c.turn, compacting: true };
      break;
    case "session.paused":
      [c.hold, c.pausedFor] = ["paused", event.data.reason];
      endRetries(c);
      break;
    case "session.resumed":
      c.hold = undefined;
      break;
    case "turn.interrupted":
      c.turn &&= { ...c.turn, stopping: true };
      c.hold = event.data.release ? undefined : "interrupted";
      c.approvals = [];
      break;
    case "model.failed": {
      const { attempt, code, retry_ms, usage, cost_usd } = event.data;
      if (usage) spend(c, usage, cost_usd);
      if (!retry_ms) break; // the turn's end has the error
      c.retry ??= event.id;
      const due = Date.parse(event.time) + retry_ms;
      put(c, { kind: "retry", id: c.retry, attempts: attempt, code, error: event.body?.error ?? code, due });
      break;
    }
    case "model.replied": {
      const { usage, cost_usd, summary, think_ms = 0 } = event.data;
      const { text = "", reasoning = "" } = event.body ?? {};
      endRetries(c);
      spend(c, usage, cost_usd);
      [c.context, c.contextLimit] = [summary ? 0 : usage.prompt + usage.completion, event.data.context];
      c.turn &&= { ...c.turn, compacting: false };
      if (summary) put(c, { kind: "notice", id: event.id, about: "summary", text });
      else if (text.trim() || reasoning.trim())
        put(c, { kind: "reply", id: event.id, text, reasoning, thinkMS: think_ms });
      break;
    }
    case "subagent.charged": {
      const { subagent, usd } = event.data; // all that it has cost so far
      const more = usd - (c.charged.get(subagent) ?? 0);
      c.charged.set(subagent, usd);
      if (more) spend(c, nothing, more);
      break;
    }
    case "checkpoint.recorded": {
      const turn = findCall(c, event.data.call)?.turn;
      if (!turn) break;
      const paths = c.changed.get(turn) ?? new Set();
      const changes = event.body?.changes ?? [];
      // A folder that came or went with its files is not one more file.
      const folders = new Set(changes.map(({ path }) => path.replace(/[/\\]?[^/\\]*$/, "")));
      for (const { path, before, after } of changes) if (!folders.has(path) || (before && after)) paths.add(path);
      c.changed.set(turn, paths);
      // The scan after a call overlaps the next reply, so it can end after the turn.
      const ending = find(c, turn);
      if (ending?.kind === "ending") put(c, { ...ending, files: paths.size });
      break;
    }
    case "turn.finished": {
      const { outcome, steps, code = "" } = event.data;
      const { started = event.time, spent = nothing, lastCommand, message } = c.turn ?? {};
      const ms = Date.parse(event.time) - Date.parse(started);
      endRetries(c);
      put(c, {
        kind: "ending",
        id: event.data.turn,
        message,
        files: c.changed.get(event.data.turn)?.size ?? 0,
        outcome,
        code,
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

function endRetries(c: Conversation) {
  const row = find(c, c.retry);
  if (row?.kind === "retry") put(c, { ...row, due: undefined });
  c.retry = undefined;
}

function spend(c: Conversation, usage: Spent, cost?: number) {
  const add = (to: Spent): Spent => ({
    prompt: to.prompt + usage.prompt,
    cached: to.cached + usage.cached,
    cost: cost === undefined ? to.cost : cost + (to.cost ?? 0),
  });
  c.spent = add(c.spent);
  c.turn &&= { ...c.turn, spent: add(c.turn.spent) };
}
