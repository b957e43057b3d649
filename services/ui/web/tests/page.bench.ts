// Prints figures in the format of Go's benchmarks, and asserts none: `npm run bench`.

import type { Page } from "@playwright/test";
import { firstPaintBytes } from "./build";
import { composer, expect, openSession, say } from "./fixture";
import { appendTurns } from "./history";
import { test } from "./model";

const report = (name: string, figure: number, unit: string) =>
  console.log(`Benchmark${name} 1 ${Math.round(figure)} ${unit}`);

/** The CPU time of the main thread's longest task during the work, which is fair on a busy machine. */
async function longestTask(page: Page, work: () => Promise<void>): Promise<number> {
  const browser = page.context().browser();
  await browser?.startTracing(page, { categories: ["disabled-by-default-devtools.timeline", "__metadata"] });
  await work();
  const { traceEvents } = JSON.parse(String(await browser?.stopTracing())) as {
    traceEvents: { name: string; tid: number; tdur?: number; args?: { name?: string } }[];
  };
  const main = traceEvents.filter((e) => e.args?.name === "CrRendererMain").map((e) => e.tid);
  const tasks = traceEvents.filter((e) => e.name === "RunTask" && main.includes(e.tid));
  return tasks.reduce((longest, e) => Math.max(longest, e.tdur ?? 0), 0) / 1000;
}

/** The time from navigation until the page has such an element. */
async function shownAt(page: Page, selector: string): Promise<number> {
  const shown = await page.waitForFunction((wanted) => document.querySelector(wanted) && performance.now(), selector);
  return Number(await shown.jsonValue());
}

test("first paint", () => report("TargetDashboardSize/browser/1x", firstPaintBytes() / 1000, "KB"));

test("open a session of 5,000 messages, and of 50,000", async ({ page, start }) => {
  const stack = await start();
  for (const scale of [1, 10]) {
    const session = await stack.session();
    await page.goto("about:blank");
    await appendTurns(stack, session, 2500 * scale);
    const times: number[] = [];
    while (times.length < 3) {
      await page.goto(`${stack.url}/#/session/${session}`, { waitUntil: "commit" });
      times.push(await shownAt(page, ".reply"));
      await page.goto("about:blank");
    }
    report(`TargetDashboardOpen/browser/${scale}x`, times.sort((a, b) => a - b)[1] ?? NaN, "ms");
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
    const longest = await longestTask(page, async () => {
      for (let at = 0; at < text.length; at += 1000) {
        reply.write({ content: text.slice(at, at + 1000) });
        await page.keyboard.press("x");
        await page.waitForTimeout(30);
      }
      reply.finish();
      await expect(composer(page)).not.toHaveAttribute("placeholder", /Queue/);
    });
    report(`DashboardLongestTask/${name}`, longest, "ms");
  }
});

test("open a 10,000-line diff beside 5,000 messages", async ({ page, start }) => {
  const stack = await start();
  await appendTurns(stack, await openSession(page, stack, { pane: "changes" }), 2500);
  await say(page, "!seq 10000 > big");
  const file = page.locator(".changes-file").first();
  await expect(file).toContainText("+10000");
  await page.reload({ waitUntil: "commit" });
  await file.getByRole("button").click();
  report("DashboardOpenDiff", await shownAt(page, ".changes-line"), "ms");
});
