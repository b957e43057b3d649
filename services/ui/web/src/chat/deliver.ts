import { call } from "../stack/call";

/** What the composer sends. Sending the same id again does nothing more. */
export interface Outgoing {
  id: string;
  text: string;
  images: string[];
  steer: boolean;
}

/** The command of a `!command`. A Chinese keyboard gives the wide mark. */
export const commandOf = (text: string) => /^[!！](.*)/s.exec(text)?.[1]?.trim();

export async function deliver(session: string, { id, text, images, steer }: Outgoing) {
  const command = commandOf(text);
  if (command) await call("tool.run", { session, call: id, tool: "shell", args: { command }, detach: true });
  else await call("message.send", { session, message: id, text, images, delivery: steer ? "steer" : "queue" });
}
