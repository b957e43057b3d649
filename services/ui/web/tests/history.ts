import type { Event } from "../src/event.gen";
import type { Stack } from "./stack";

const answer = (n: number) =>
  `Answer ${n} has **bold** text, \`code\` and a list:\n\n- one\n- two\n\n\`\`\`go\nreturn ${n}\n\`\`\``;

/** Appends finished turns to a session: each has a question, a call with the id `call-N`, and an answer. */
export async function appendTurns(stack: Stack, session: string, count: number) {
  const usage = { prompt: 0, cached: 0, completion: 0, reasoning: 0 };
  const events = Array.from({ length: count }, (_, n): Event[] => {
    const [message, turn, call] = [`${session}-m${n}`, `${session}-t${n}`, `call-${n}`];
    const replied = { turn, model: "appended", usage, ms: 1 };
    const calls = [{ call, id: call, tool: "shell", arguments: JSON.stringify({ command: `echo ${n}` }) }];
    return [
      { type: "message.queued", data: { message, run: "appended" }, body: { text: `Question ${n}` } },
      { type: "turn.started", data: { turn, message } },
      { type: "model.replied", data: replied, body: { calls } },
      { type: "tool.finished", data: { call, tool: "shell", outcome: "ok", ms: 1 }, body: { output: `output ${n}` } },
      { type: "model.replied", data: replied, body: { text: answer(n) } },
      { type: "turn.finished", data: { turn, outcome: "done", steps: 2 } },
    ].map((event, i) => ({ ...event, id: `${turn}-${i}`, session }));
  }).flat();
  while (events.length) await stack.call("log.append", { events: events.splice(0, 600) });
}
