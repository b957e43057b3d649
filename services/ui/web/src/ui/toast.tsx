import { signal } from "@preact/signals";
import { t } from "../text/messages";
import { IconButton } from "./Icon";

const shown = signal<{ text: string; bad: boolean } | undefined>(undefined);

/** Shows a short message for a while, in place of the last. */
export function toast(text: string, bad = false) {
  const mine = (shown.value = { text, bad });
  setTimeout(
    () => {
      if (shown.peek() === mine) shown.value = undefined;
    },
    bad ? 12_000 : 4000,
  );
}

/** Shows why the work failed, if it does. */
export function attempt(work: Promise<unknown>) {
  work.catch((error: unknown) => toast(error instanceof Error ? error.message : String(error), true));
}

export function Toast() {
  if (!shown.value) return null;
  return (
    <div class="toast" role={shown.value.bad ? "alert" : "status"}>
      <span>{shown.value.text}</span>
      <IconButton icon="close" label={t.close} onClick={() => (shown.value = undefined)} />
    </div>
  );
}
