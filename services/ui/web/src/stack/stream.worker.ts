// One event stream for all tabs: over HTTP/1.1 a browser has only six connections to a host.

import type { Head } from "../api.gen";
import { ApiError, request, sleep } from "./http";
import { encode } from "./ops";
import { readEvents, type Batch } from "./sse";

/** After "online", a tab gets every later event once, whatever happens to the connection. */
export type State = "connecting" | "online" | "away";

export type News =
  | ({ kind: "batch" } & Batch)
  | { kind: "state"; state: State; fault: Head["fault"] }
  | { kind: "refused"; token: string }
  | { kind: "replaced" }; // the log is no longer the one that the tabs have read

const retryMS = 500;
/** A log that cannot be written has no event to say so, so its head is asked for this often. */
const checkMS = 2000;

// The name has this build's hash in it, so tabs of an older build keep to their own worker.
const tabs = new BroadcastChannel(location.pathname);
const tell = (news: News) => tabs.postMessage(news);

let state: State = "connecting";
let fault: Head["fault"];
let cursor: Head | undefined;
let following: { token: string; abort: AbortController } | undefined;

function enter(next: State) {
  state = next;
  tell({ kind: "state", state, fault });
}

async function readHead(token: string, signal: AbortSignal) {
  const head = (await (await request(token, encode("log.head", {}).path, { signal })).json()) as Head;
  if (head.fault?.message !== fault?.message) {
    fault = head.fault;
    enter(state);
  }
  return head;
}

async function watch(token: string, signal: AbortSignal) {
  while (!signal.aborted) {
    await sleep(checkMS);
    if (state === "online") await readHead(token, signal).catch(() => undefined);
  }
}

async function connect(token: string, signal: AbortSignal) {
  const head = await readHead(token, signal);
  if (cursor && (cursor.log !== head.log || cursor.seq > head.seq)) {
    cursor = undefined;
    tell({ kind: "replaced" });
  }
  const at = (cursor ??= head);
  const response = await request(token, `/api/events?after=${at.seq}&live=true`, { signal });
  enter("online");
  await readEvents(response, (batch) => {
    if (signal.aborted) return;
    at.seq = batch.events.at(-1)?.seq ?? at.seq;
    tell({ kind: "batch", ...batch });
  });
}

async function follow(token: string, signal: AbortSignal) {
  for (;;) {
    const error = await connect(token, signal).catch((cause: unknown) => cause);
    if (signal.aborted) return;
    if (error instanceof ApiError && error.code === "unauthorized") {
      following?.abort.abort();
      following = undefined;
      enter("connecting");
      tell({ kind: "refused", token });
      return;
    }
    enter("away");
    await sleep(retryMS);
  }
}

addEventListener("connect", (connection) => {
  const [port] = (connection as MessageEvent).ports;
  if (!port) return;
  port.onmessage = ({ data: token }: MessageEvent<string>) => {
    if (following?.token !== token) {
      following?.abort.abort();
      following = { token, abort: new AbortController() };
      void follow(token, following.abort.signal);
      void watch(token, following.abort.signal);
    }
    enter(state);
  };
});
