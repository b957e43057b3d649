import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { build } from "vite";

const web = resolve(import.meta.dirname, "..");

export const binary = resolve(web, "node_modules/.cache", process.platform === "win32" ? "muyu.exe" : "muyu");

/** Builds the page, then the binary that embeds it, so that tests never run against a stale one. */
export default async function () {
  await build({ root: web, logLevel: "warn" });
  execFileSync("go", ["build", "-o", binary, "./cmd/muyu"], { cwd: resolve(web, "../../.."), stdio: "inherit" });
}
