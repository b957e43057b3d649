import { catalogue, lazy, type Feature } from "../../kit";
import { dataOf, type Found, type Listed, type Read } from "./data";

const t = catalogue(
  {
    lines: (n: number) => (n === 1 ? "1 line" : `${n} lines`),
    part: (from: number, to: number, all: number) => `lines ${from}–${to} of ${all}`,
    paths: (n: number) => (n === 1 ? "1 path" : `${n} paths`),
    matches: (n: number) => (n === 1 ? "1 match" : `${n} matches`),
  },
  {
    lines: (n) => `${n} 行`,
    part: (from, to, all) => `第 ${from}–${to} 行，共 ${all} 行`,
    paths: (n) => `${n} 个路径`,
    matches: (n) => `${n} 处匹配`,
  },
);

export default {
  cards: {
    read: {
      summary(call) {
        const read = dataOf(call) as Read | undefined;
        if (!read) return "";
        return read.from > 1 || read.to < read.lines ? t.part(read.from, read.to, read.lines) : t.lines(read.lines);
      },
      view: lazy(async () => (await import("./Cards")).ReadCard),
    },
    glob: {
      summary(call) {
        const listed = dataOf(call) as Listed | undefined;
        return listed ? t.paths(listed.total) : "";
      },
    },
    grep: {
      target: ({ args }) => [args.pattern, args.path].filter((part) => typeof part === "string").join(" · "),
      summary(call) {
        const found = dataOf(call) as Found | undefined;
        return found ? t.matches(found.total) : "";
      },
      view: lazy(async () => (await import("./Cards")).GrepCard),
    },
  },
} satisfies Feature;
