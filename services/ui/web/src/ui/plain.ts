const escapes =
  // eslint-disable-next-line no-control-regex -- these are what it is there to find
  /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])|[\0-\x08\x0b\x0c\x0e-\x1f\x7f]/g;

/** Drops a terminal's escapes, and of a line that was written over keeps the last version. */
export function plain(text: string): string {
  const lines = text.replace(escapes, "").trimEnd().split("\n");
  return lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n");
}
