import { duration } from "../text/format";
import { useNow } from "../ui/now";

/** Whole seconds since a time, once there is one to show. */
export function Elapsed({ since }: { since: string }) {
  const seconds = Math.floor((useNow() - Date.parse(since)) / 1000);
  return seconds > 0 && <span aria-hidden="true">{duration(seconds * 1000)}</span>;
}
