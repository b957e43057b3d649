// Prints figures and asserts none: `npm run bench`.

import type { Page } from "@playwright/test";
import { composer, expect, openSession, say } from "./fixture";
import { appendTurns } from "./history";
import { test } from "./model";

/** Runs the work, and prints the main thread's longest task and its total. CPU time is fair on a busy machine. */
async function trace(page: Page, name: string, work: () => Promise<void>) {
  const browser = page.context().browser();
  await browser?.startTracing(page, { categories: ["disabled-by-default-devtools.timeline", "__metadata"] });
  await work();
  const { traceEvents } = JSON.parse(String(await browser?.stopTracing())) as {
    traceEvents: { name: string; tid: number; dur?: number; tdur?: number; args?: { name?: string } }[];
  };
  const main = traceEvents.filter((e) => e.args?.name === "CrRendererMain").map((e) => e.tid);
  const tasks = traceEvents.filter((e) => e.name === "RunTask" && main.includes(e.tid));
  const ms = (key: "dur" | "tdur", join: (a: number, b: number) => number) =>
    Math.round(tasks.reduce((all, e) => join(all, e[key] ?? 0), 0) / 1000);
  console.log(
    `${name}: longest task ${ms("tdur", Math.max)} ms CPU (${ms("dur", Math.max)} ms wall), ${ms("tdur", (a, b) => a + b)} ms CPU in all`,
  );
}

test("open a session", async ({ page, start }) => {
  const stack = await start();
  for (const turns of [250, 2500]) {
    const session = await stack.session();
    await appendTurns(stack, session, turns);
    await page.goto("about:blank");
    await trace(page, `open ${2 * turns} messages`, async () => {
      await page.goto(`${stack.url}/#/session/${session}`, { waitUntil: "commit" });
      const shown = await page.waitForFunction(() => document.querySelector(".reply") && performance.now());
      console.log(`${2 * turns} messages shown ${Math.round(Number(await shown.jsonValue()))} ms after navigation`);
    });
  }
});

const replies = {
  prose: "Some **bold** words, some `code` and 一些中文 make a paragraph of a usual length for a reply.\n\n".repeat(
    1000,
  ),
  list: "- an item with **bold** words and `code` in it\n".repeat(2100),
  code: "```go\n" + '\tfmt.Println("a line", i+1) // and its comment\n'.repeat(2100) + "```",
};

test("type while 100 KB streams into a long session", async ({ page, start, model }) => {
  const stack = await start({ env: model.env });
  const session = await openSession(page, stack);
  await appendTurns(stack, session, 2500);
  for (const [name, text] of Object.entries(replies)) {
    await say(page, name);
    const reply = await model.next();
    await trace(page, `stream ${name}`, async () => {
      for (let at = 0; at < text.length; at += 1000) {
        reply.write({ content: text.slice(at, at + 1000) });
        await page.keyboard.press("x");
        await page.waitForTimeout(30);
      }
      reply.finish();
      await expect(composer(page)).not.toHaveAttribute("placeholder", /Queue/);
    });
  }
});

test("open a 10,000-line diff beside 5,000 messages", async ({ page, start }) => {
  const stack = await start();
  await appendTurns(stack, await openSession(page, stack, { pane: "changes" }), 2500);
  await say(page, "!seq 10000 > big");
  const file = page.locator(".changes-file").first();
  await expect(file).toContainText("+10000");
  await trace(page, "reload and unfold the diff", async () => {
    await page.reload({ waitUntil: "commit" });
    await file.getByRole("button").click();
    const shown = await page.waitForFunction(() => document.querySelector(".changes-line") && performance.now());
    console.log(`diff shown ${Math.round(Number(await shown.jsonValue()))} ms after navigation`);
  });
});
