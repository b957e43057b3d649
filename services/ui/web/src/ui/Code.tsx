import { signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { CopyButton } from "./CopyButton";
import "./code.css";

const highlighter = signal<typeof import("./highlight") | undefined>(undefined);

/** Colouring more than this at once would hold up typing. */
const mostColoured = 20_000;

/** A block of code. `language` is a name or a file extension; the colours are fetched at first use. */
export function Code({ text, language = "" }: { text: string; language?: string }) {
  const wanted = language !== "" && text.length <= mostColoured;
  const loaded = highlighter.value;
  const content = useMemo(() => {
    if (wanted && loaded) return loaded.highlight(text, language);
    if (wanted) import("./highlight").then((module) => (highlighter.value = module), console.warn);
    return text;
  }, [text, language, loaded]);
  return (
    <div class="code">
      <pre tabIndex={0}>
        <code>{content}</code>
      </pre>
      <CopyButton text={text} />
    </div>
  );
}
