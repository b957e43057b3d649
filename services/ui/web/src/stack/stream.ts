import { batch, computed, effect, signal } from "@preact/signals";
import type { Head } from "../api.gen";
import { call, refused, token } from "./call";
import type { LogEvent } from "./log";
import type { Batch } from "./sse";
import type { News, State } from "./stream.worker";
import workerURL from "./stream.worker?sharedworker&url";

export const connection = signal<State>("connecting");

/** Why the log cannot be written, while it cannot. */
export const fault = signal<Head["fault"]>(undefined);

/** Whatever is read while this is true is followed, with no gap, by the events of onEvent. */
export const online = computed(() => connection.value === "online");

const listeners = new Set<(batch: Batch) => void>();

export function onBatch(listener: (batch: Batch) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/**
 * Calls the listener with each new event of any session, once and in order, until the function
 * that it returns is called. Events missed while the stack was away come late: check `time`.
 */
export const onEvent = (listener: (event: LogEvent) => void) => onBatch(({ events }) => events.forEach(listener));

/** Asks for the text so far of a session's open streams, which comes as deltas with `reset`. */
export function replayLive(session: string) {
  // If this fails the stack is away, and the stream starts with the text so far when it is back.
  call("live.repeat", { session }).catch(() => undefined);
}

function receive({ data: news }: MessageEvent<News>) {
  switch (news.kind) {
    case "batch":
      batch(() => listeners.forEach((listener) => listener(news)));
      break;
    case "state":
      connection.value = news.state;
      fault.value = news.fault;
      break;
    case "refused":
      refused(news.token);
      break;
    case "replaced":
      location.reload();
  }
}

new BroadcastChannel(workerURL).onmessage = receive;
const worker = new SharedWorker(workerURL);
effect(() => {
  if (token.value) worker.port.postMessage(token.value);
});
