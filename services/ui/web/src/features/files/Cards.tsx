import { format, Output, type CardProps } from "../../kit";
import { dataOf, type Found } from "./data";
import "./files.css";

export function ReadCard({ call }: CardProps) {
  const output = call.result?.output ?? "";
  if (!dataOf(call)) return <Output text={output} />;
  const lines = output.split("\n").slice(0, -1);
  const numbered = lines.filter((line) => !line.startsWith("["));
  // Two blocks of text are far quicker to lay out than 2,000 rows.
  return (
    <>
      <div class="files-read" tabIndex={0}>
        <pre aria-hidden>{numbered.map((line) => parseInt(line)).join("\n")}</pre>
        <pre>{format.visible(numbered.map((line) => line.slice(line.indexOf("\t") + 1)).join("\n"))}</pre>
      </div>
      <Notes lines={lines.slice(numbered.length)} />
    </>
  );
}

export function GrepCard({ call }: CardProps) {
  const output = call.result?.output ?? "";
  const matches = (dataOf(call) as Found | undefined)?.matches;
  if (!matches?.length) return <Output text={output} />;
  return (
    <>
      <div class="files-found" tabIndex={0}>
        {matches.map(({ path, line, text }, i) => (
          <>
            {path !== matches[i - 1]?.path && <strong>{format.visible(path)}</strong>}
            <span>{line}</span>
            <code>{format.visible(text.trim())}</code>
          </>
        ))}
      </div>
      <Notes lines={output.split("\n").slice(matches.length, -1)} />
    </>
  );
}

/** What the tool told the model after its lines. */
function Notes({ lines }: { lines: string[] }) {
  return lines.length > 0 ? <p class="card-note">{lines.join(" ")}</p> : null;
}
