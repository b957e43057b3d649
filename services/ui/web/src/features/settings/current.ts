import { useEffect } from "preact/hooks";
import { useQuery } from "../../kit";
import { saved } from "./parts";

/** Like `useQuery`, for what an editor or a terminal changes with no event: it also asks when the user comes back. */
export function useCurrent<O extends "settings.show" | "preset.list" | "source.list" | "plugin.list">(op: O) {
  const answer = useQuery(op, {}, saved);
  useEffect(() => {
    addEventListener("focus", answer.refresh);
    return () => removeEventListener("focus", answer.refresh);
  }, []);
  return answer;
}
