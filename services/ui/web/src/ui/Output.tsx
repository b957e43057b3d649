import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { t } from "../text/messages";
import { plain } from "./plain";

/** More than this is slow to lay out, so the rest waits for a click. */
const shownAtOnce = 40_000;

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
