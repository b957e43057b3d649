interface Line {
  kind: "added" | "removed" | "same" | "gap" | "note";
  /** In the file after the change, or before it for a removed line. */
  number?: number;
  text: string;
  step?: number;
}

/** Reads the hunks of a unified diff. `origins` has the step that wrote each added line. */
export function linesOf(patch: string, origins: number[]): Line[] {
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
