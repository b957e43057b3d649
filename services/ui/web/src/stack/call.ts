import { t } from "../text/messages";
import { stored } from "../ui/stored";
import { ApiError, request, type Options } from "./http";
import { encode, type Op, type Reply, type Request } from "./ops";

export type { Op, Reply, Request };

/** Empty while signed out. */
export const token = stored("token", "");

/** Signs out, unless another tab has signed in since the token was sent. */
export function refused(sent: string) {
  if (token.peek() === sent) token.value = "";
}

/** Makes a signed-in request to a route that is not an operation. */
export async function send(path: string, options?: Options): Promise<Response> {
  const sent = token.peek();
  try {
    return await request(sent, path, options);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.code === "unauthorized") refused(sent);
    error.message = error.code === "offline" ? t.offline : t.refusal(error.code, error.message);
    throw error;
  }
}

/** Calls an operation, once. It throws an ApiError. */
export async function call<O extends Op>(op: O, fields: Request<O>, signal?: AbortSignal): Promise<Reply<O>> {
  const { path, ...options } = encode(op, fields);
  const response = await send(path, { ...options, signal });
  return (await response.json()) as Reply<O>;
}
