import { useEffect, useRef, useState } from "preact/hooks";
import { call, type Op, type Reply, type Request } from "./call";
import { ApiError, sleep } from "./http";
import type { LogEvent } from "./log";
import { online, onEvent } from "./stream";

/** Has neither field until the first answer. An error keeps the last reply. */
interface Answer<O extends Op> {
  reply?: Reply<O>;
  error?: Error;
}

/** The least time between two calls, so that a burst of events costs few. */
const restMS = 200;
const pollMS = 2000;

/**
 * Calls an operation that only reads, and again when the request changes, when the stack comes
 * back, and after each event for which `outdates` is true. With no request it calls nothing.
 */
export function useQuery<O extends Op>(
  op: O,
  request: Request<O> | undefined,
  outdates?: (event: LogEvent) => boolean,
): Answer<O> & { refresh: () => void } {
  const key = op + JSON.stringify(request);
  const [answer, setAnswer] = useState<Answer<O> & { key: string }>({ key });
  const latest = useRef(outdates);
  latest.current = outdates;
  const asking = useRef<() => Promise<void>>(undefined);
  const ready = online.value;

  useEffect(() => {
    if (!ready || !request) return;
    const abort = new AbortController();
    const keep = (next: Answer<O>) => {
      if (!abort.signal.aborted)
        setAnswer((last) => ({ key, reply: last.key === key ? last.reply : undefined, ...next }));
    };
    let [wanted, busy] = [false, false];
    const refresh = async () => {
      wanted = true;
      if (busy) return;
      for (busy = true; wanted && !abort.signal.aborted; await sleep(restMS)) {
        wanted = false;
        try {
          keep({ reply: await call(op, request, abort.signal) });
        } catch (error) {
          keep({ error: error as Error });
          if (error instanceof ApiError && error.passing) wanted = true;
        }
      }
      busy = false;
    };
    asking.current = refresh;
    void refresh();
    const stop = onEvent((event) => {
      if (latest.current?.(event)) void refresh();
    });
    return () => {
      stop();
      abort.abort();
    };
  }, [key, ready]);

  return { ...(answer.key === key ? answer : {}), refresh: () => void asking.current?.() };
}

/** Like `useQuery`, for what changes with no event: it asks again and again while the tab is in view. */
export function usePolled<O extends Op>(op: O, request: Request<O>) {
  const answer = useQuery(op, request);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || answer.refresh(), pollMS);
    return () => clearInterval(timer);
  }, []);
  return answer;
}
