import { computed, signal } from "@preact/signals";

const held = signal(false);

/** True in one tab only: the last one used, since a browser lets only a tab that was used make sounds. */
export const speaker = computed(() => held.value);

let waiting = new AbortController();

function claim(steal: boolean) {
  waiting.abort();
  const mine = (waiting = new AbortController());
  navigator.locks
    .request("speaker", steal ? { steal } : { signal: mine.signal }, () => {
      held.value = true;
      return new Promise(() => undefined);
    })
    .catch(() => {
      if (mine.signal.aborted) return;
      held.value = false;
      claim(false);
    });
}

claim(false);
for (const use of ["pointerdown", "keydown"]) {
  addEventListener(
    use,
    () => {
      if (!held.peek()) claim(true);
    },
    { capture: true },
  );
}
