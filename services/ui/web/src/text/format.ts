import { locale } from "./catalogue";
import { t } from "./messages";

export function duration(ms: number): string {
  if (ms < 999.5) return t.milliseconds(Math.max(1, Math.round(ms)));
  if (ms < 9950) return t.seconds(Math.round(ms / 100) / 10);
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return t.seconds(seconds);
  if (seconds < 3600) return t.minutes(Math.floor(seconds / 60), seconds % 60);
  return t.hours(Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60);
}

export const number = (n: number) => n.toLocaleString(locale.value);

/** 12.3K, or 1.2万. */
export const compact = (n: number) => n.toLocaleString(locale.value, { notation: "compact", maximumFractionDigits: 1 });

export const percent = (share: number) => `${Math.round(share * 100)}%`;

export const dollars = (usd: number) => `$${usd.toFixed(usd < 1 ? 4 : 2)}`;

/** 14:05:09. */
export const clock = (time: string) => new Date(time).toTimeString().slice(0, 8);

export const isToday = (time: string) => new Date(time).toDateString() === new Date().toDateString();

/** The time of day if it is today, or else the date. */
export function when(time: string): string {
  if (isToday(time)) return clock(time).slice(0, 5);
  return new Date(time).toLocaleDateString(locale.value, { month: "short", day: "numeric" });
}

/** The last part of a path, on any system. */
export const baseName = (path: string) => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** Spells out the characters that could hide or reorder part of a command or a file's name. */
export function visible(text: string): string {
  return text.replace(/(?![\n\t]|\r\n)[\p{Cc}\p{Cf}]/gu, (c) => `\\u{${c.codePointAt(0)?.toString(16) ?? ""}}`);
}
