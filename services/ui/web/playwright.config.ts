import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const folders = process.env.PATH?.split(delimiter) ?? [];
const executablePath = ["chromium", "chromium-browser", "google-chrome", "chrome.exe"]
  .flatMap((name) => folders.map((folder) => join(folder, name)))
  .find((path) => existsSync(path));
if (!executablePath) throw new Error("the browser tests need chromium on PATH");

export default defineConfig({
  testDir: "tests",
  projects: [
    { name: "test", testMatch: "*.spec.ts" },
    { name: "bench", testMatch: "*.bench.ts", workers: 1 },
  ],
  globalSetup: "./tests/build.ts",
  fullyParallel: true,
  workers: 2,
  forbidOnly: !!process.env.CI,
  reporter: "list",
  // Tests wait on what they expect, so these deadlines matter only on an overloaded machine.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    launchOptions: { executablePath, args: ["--disable-gpu", "--disable-quic"] },
    actionTimeout: 30_000,
    locale: "en-US",
    viewport: { width: 1360, height: 860 },
    screenshot: "only-on-failure",
  },
});
