import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { call, online, onEvent, type Reply } from "../../kit";
import { saved } from "./parts";

type FromFiles = "settings.show" | "preset.list" | "source.list" | "plugin.list";

/** Like `useQuery`, for what an editor or a terminal changes with no event: it also asks when the user comes back. */
export function useCurrent<O extends FromFiles>(op: O) {
  const [answer, setAnswer] = useState<{ reply?: Reply<O>; error?: Error }>({});
  const asked = useRef(0);
  const ask = useCallback(() => {
    const mine = ++asked.current;
    call<FromFiles>(op, {}).then(
      (reply) => mine === asked.current && setAnswer({ reply }),
      (error: unknown) => mine === asked.current && setAnswer((last) => ({ ...last, error: error as Error })),
    );
  }, [op]);
  const ready = online.value;
  useEffect(() => {
    if (!ready) return;
    ask();
    addEventListener("focus", ask);
    const stop = onEvent((event) => {
      if (saved(event)) ask();
    });
    return () => {
      stop();
      removeEventListener("focus", ask);
    };
  }, [ask, ready]);
  return { ...answer, ask };
}
