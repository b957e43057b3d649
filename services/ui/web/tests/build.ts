import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "vite";

const web = resolve(import.meta.dirname, "..");

export const binary = resolve(web, "node_modules/.cache", process.platform === "win32" ? "muyu.exe" : "muyu");

/** Builds the page, then the binary that embeds it, so that tests never run against a stale one. */
export default async function () {
  await build({ root: web, logLevel: "warn" });
  execFileSync("go", ["build", "-o", binary, "./cmd/muyu"], { cwd: resolve(web, "../../.."), stdio: "inherit" });
}

/** The gzipped size of the scripts and styles that the page names. */
export function firstPaintBytes(): number {
  const dist = join(web, "../dist");
  const named = [...readFileSync(join(dist, "index.html"), "utf8").matchAll(/"(\/assets\/[^"]+)"/g)];
  return named
    .map(([, file = ""]) => gzipSync(readFileSync(join(dist, file))).length)
    .reduce((sum, size) => sum + size);
}
