import type { Call } from "../../kit";

// The `data` of read, glob and grep, as services/runner/files gives it.

export interface Read {
  from: number;
  to: number;
  lines: number;
}

export interface Listed {
  total: number;
}

export interface Found {
  matches: { path: string; line: number; text: string }[];
  total: number;
}

/** Undefined until the call has succeeded. */
export const dataOf = (call: Call): unknown => call.result?.data ?? undefined;
