import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { t } from "../text/messages";

const escapes =
  // eslint-disable-next-line no-control-regex -- these are what it is there to find
  /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])|[\0-\x08\x0b\x0c\x0e-\x1f\x7f]/g;

/** More than this is slow to lay out, so the rest waits for a click. */
const shownAtOnce = 40_000;

/** Drops a terminal's escapes, and of a line that was written over keeps the last version. */
function plain(text: string): string {
  const lines = text.replace(escapes, "").trimEnd().split("\n");
  return lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n");
}

/** A program's output, as text. With `follow` it keeps to its end, unless the reader has scrolled up. */
export function Output({ text, follow = false }: { text: string; follow?: boolean }) {
  const box = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  const [whole, setWhole] = useState(false);
  const clean = useMemo(() => plain(text), [text]);
  const cut = !whole && clean.length > shownAtOnce;
  useLayoutEffect(() => {
    if (follow && atEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [clean, follow]);
  return (
    <>
      <pre
        ref={box}
        class="output"
        tabIndex={0}
        onScroll={({ currentTarget: b }) => (atEnd.current = b.scrollHeight - b.scrollTop - b.clientHeight < 24)}
      >
        {!cut ? clean : follow ? clean.slice(-shownAtOnce) : clean.slice(0, shownAtOnce)}
      </pre>
      {cut && (
        <button class="button quiet" onClick={() => setWhole(true)}>
          {t.showAll}
        </button>
      )}
    </>
  );
}
