import type { Conversation } from "../../kit";

/** The steps `from` to `to`, as the server takes them. */
interface Range {
  from?: number;
  to?: number;
}

export interface Turn {
  /** Of the message that began it. */
  id: string;
  number: number;
  text: string;
  range: Range;
}

/** The turns that made calls. The last is open-ended, so that its range stays the same while it runs. */
export function turnsOf({ rows }: Conversation): Turn[] {
  const turns: Turn[] = [];
  for (const row of rows) {
    const turn = turns.at(-1);
    if (row.kind === "message" && !row.steer)
      turns.push({ id: row.id, number: turns.length + 1, text: row.text, range: {} });
    else if (row.kind === "call" && turn) turn.range = { from: turn.range.from ?? row.step, to: row.step };
  }
  delete turns.at(-1)?.range.to;
  return turns.filter((turn) => turn.range.from);
}
