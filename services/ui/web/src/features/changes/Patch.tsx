import { useMemo, useState } from "preact/hooks";
import { format } from "../../kit";
import { t } from "./messages";
import "./changes.css";

/** More lines than this are slow to lay out at once. */
const linesAtOnce = 400;
const longestLine = 2000;

interface Line {
  kind: "added" | "removed" | "same" | "gap" | "note";
  /** In the file after the change, or before it for a removed line. */
  number?: number;
  text: string;
  step?: number;
}

function parse(patch: string, origins: number[]): Line[] {
  const lines: Line[] = [];
  let [before, after, added] = [0, 0, 0];
  for (const line of patch.split("\n").slice(0, -1)) {
    const text = line.slice(1).replace(/\r$/, "");
    if (line.startsWith("@")) {
      const [, from, to] = /-(\d+)\S* \+(\d+)/.exec(line) ?? [];
      [before, after] = [Number(from), Number(to)];
      if (lines.length) lines.push({ kind: "gap", text: "" });
    } else if (line.startsWith("+")) lines.push({ kind: "added", number: after++, text, step: origins[added++] });
    else if (line.startsWith("-")) lines.push({ kind: "removed", number: before++, text });
    else if (line.startsWith("\\")) lines.push({ kind: "note", text: "" });
    else {
      lines.push({ kind: "same", number: after++, text });
      before++;
    }
  }
  return lines;
}

interface Props {
  patch: string;
  /** The step that wrote each added line, and what a click on such a line does. */
  origins?: number[];
  onStep?: (step: number) => void;
}

/** The hunks of a unified diff. */
export function Patch({ patch, origins, onStep }: Props) {
  const lines = useMemo(() => parse(patch, origins ?? []), [patch, origins]);
  const [shown, setShown] = useState(linesAtOnce);
  return (
    <div class="changes-patch">
      {lines.slice(0, shown).map(({ kind, number, text, step }) => (
        <div
          class="changes-line"
          data-kind={kind}
          title={step ? t.goToStep(step) : undefined}
          onClick={() => {
            if (step && getSelection()?.isCollapsed) onStep?.(step);
          }}
        >
          <span>{number}</span>
          <code>
            {kind === "note" ? t.noNewline : format.visible(text.slice(0, longestLine))}
            {text.length > longestLine && "…"}
          </code>
        </div>
      ))}
      {lines.length > shown && (
        <button class="button quiet" onClick={() => setShown(shown + linesAtOnce)}>
          {t.moreLines(lines.length - shown)}
        </button>
      )}
    </div>
  );
}
