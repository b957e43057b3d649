import type { ForkRequest } from "../api.gen";
import { navigate, sessionLink } from "../app/route";
import { call } from "../stack/call";
import type { Message } from "../stack/row";
import { outboxOf } from "./outbox";

/** Forks a session and goes to the fork, with a message in its composer if one is given. */
export async function fork(request: ForkRequest, draft?: Message) {
  const { session } = await call("session.fork", request);
  if (draft) outboxOf(session).restore(draft.text, draft.images);
  navigate(sessionLink(session));
}
