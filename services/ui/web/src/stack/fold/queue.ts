import { put, type Conversation } from "../conversation";
import type { LogEvent } from "../log";
import type { Message } from "../row";

export function applyToQueue(c: Conversation, event: LogEvent) {
  const change = (id: string, to: Partial<Message>) => c.queue.map((m) => (m.id === id ? { ...m, ...to } : m));
  switch (event.type) {
    case "message.queued": {
      const text = event.body?.text ?? "";
      c.queue = [
        ...c.queue,
        {
          kind: "message",
          id: event.data.message,
          event: event.id,
          text,
          images: event.body?.images,
          steer: event.data.steer ?? false,
        },
      ];
      c.title ||= /.{0,200}/u.exec(text.trimStart())?.[0] ?? "";
      c.plan = c.archived = false;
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
      c.prompt = message ?? c.prompt;
      if (message) put(c, { ...message, steer: event.type === "message.delivered" });
      break;
    }
    case "queue.reordered": {
      const front = new Set(event.data.order?.flatMap((id) => c.queue.filter((m) => m.id === id)));
      c.queue = [...front, ...c.queue.filter((m) => !front.has(m))];
    }
  }
}
