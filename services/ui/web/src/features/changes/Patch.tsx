import { useMemo, useState } from "preact/hooks";
import { format } from "../../kit";
import { linesOf } from "./lines";
import { t } from "./messages";
import "./changes.css";

/** More lines than this are slow to lay out at once. */
const linesAtOnce = 400;
const longestLine = 2000;

interface Props {
  patch: string;
  /** The step that wrote each added line, and what a click on such a line does. */
  origins?: number[];
  onStep?: (step: number) => void;
}

/** The hunks of a unified diff. */
export function Patch({ patch, origins, onStep }: Props) {
  const lines = useMemo(() => linesOf(patch, origins ?? []), [patch, origins]);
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
