import type { Figures, LedgerRow } from "../../api.gen";
import { format } from "../../kit";

/** A share, or a dash if it is a share of nothing. */
export const rate = (share: number, of: number) => (of ? `${(share * 100).toFixed(1)}%` : "–");

/** An unknown price is never shown as nothing. */
export const cost = (f: Figures) => (f.cost_usd ? (f.unpriced ? "≥ " : "") + format.dollars(f.cost_usd) : "–");

export const tokens = (f: Figures) => f.prompt_tokens + f.completion_tokens;

export interface Day {
  date: string;
  row?: LedgerRow;
}

/** The last `count` days up to today, the earliest first. Dates are the stack's, so they are counted as UTC. */
export function lastDays(today: string, count: number, rows: LedgerRow[] | null): Day[] {
  const byDate = new Map(rows?.map((row) => [row.key, row]));
  return Array.from({ length: count }, (_, i) => {
    const date = new Date(Date.parse(today) - (count - 1 - i) * 86_400_000).toISOString().slice(0, 10);
    return { date, row: byDate.get(date) };
  });
}
