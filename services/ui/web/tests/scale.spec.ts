import type { Page } from "@playwright/test";
import { firstPaintBytes } from "./build";
import { composer, expect, openSession, say } from "./fixture";
import { appendTurns } from "./history";
import { test } from "./model";

const transcript = (page: Page) => page.getByRole("region", { name: "Conversation" });
const scrollBy = (page: Page, y: number) => transcript(page).evaluate((box, by) => box.scrollBy(0, by), y);

test("U2: a long session draws few rows, and any call has an address", async ({ page, start }) => {
  const stack = await start();
  const session = await stack.session();
  await appendTurns(stack, session, 2500);
  await page.goto(`${stack.url}/#/session/${session}`);
  await expect(page.getByText("Answer 2499")).toBeInViewport();
  expect(await page.locator(".row").count()).toBeLessThanOrEqual(200);

  await page.goto(`${stack.url}/#/session/${session}?call=call-100`);
  await expect(page.getByText("output 100")).toBeInViewport();
  await page.reload();
  await expect(page.getByText("output 100")).toBeInViewport();
  await expect(async () => {
    await scrollBy(page, 4000);
    await expect(page.getByText("Question 170", { exact: true })).toBeAttached({ timeout: 100 });
  }).toPass({ intervals: [20] });
  expect(await page.locator(".row").count()).toBeLessThanOrEqual(200);
  await page.getByRole("button", { name: "Jump to the latest" }).click();
  await expect(page.getByText("Answer 2499")).toBeInViewport();
});

test("U4: the row being read stays put while a reply streams and older rows load", async ({ page, start, model }) => {
  const stack = await start({ env: model.env });
  const session = await openSession(page, stack);
  await appendTurns(stack, session, 100);
  await say(page, "go on");
  const reply = await model.next();
  reply.write({ content: "followed\n\n".repeat(40) + "the end so far" });
  await expect(page.getByText("the end so far")).toBeInViewport();

  const read = page.getByText("Question 95", { exact: true });
  // As it is painted: a new observer is called after the page's own, which make up for an achievement's notice.
  const y = (row = read) =>
    row.evaluate(
      (e) =>
        new Promise<number>((resolve) => new ResizeObserver(() => resolve(e.getBoundingClientRect().y)).observe(e)),
    );
  await read.scrollIntoViewIfNeeded();
  await expect(page.getByRole("button", { name: "Jump to the latest" })).toBeVisible();
  const before = await y();
  for (let i = 0; i < 40; i++) {
    await page.waitForTimeout(250); // ten seconds of streaming in all
    reply.write({ content: `\n\nparagraph ${i}.` });
    await composer(page).press("x");
    await expect(page.getByText(`paragraph ${i}.`)).toBeAttached();
    expect(await y()).toBe(before);
  }
  reply.finish();
  await expect(page.locator(".reply[aria-busy=true]")).toHaveCount(0);
  expect(await y()).toBe(before);

  for (let i = 0; i < 6; i++) {
    const first = await transcript(page).evaluate((box) => {
      box.scrollTop = 0;
      const row = box.querySelector<HTMLElement>(".row");
      return { place: Number(row?.dataset.place), y: row?.getBoundingClientRect().y ?? NaN };
    });
    await expect(page.locator(`[data-place="${first.place - 1}"]`)).toBeAttached();
    expect(Math.abs((await y(page.locator(`[data-place="${first.place}"]`))) - first.y)).toBeLessThanOrEqual(1);
  }
});

test("the end is still followed after the window changes size", async ({ page, start }) => {
  const stack = await start();
  await appendTurns(stack, await openSession(page, stack), 100);
  for (const [width, height] of [
    [800, 860],
    [360, 500],
    [1000, 900],
    [700, 400],
    [1360, 860],
    [360, 900],
  ] as const) {
    await page.setViewportSize({ width, height });
    await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted))));
    await expect(page.getByText("Answer 99")).toBeInViewport();
    await expect(page.getByRole("button", { name: "Jump to the latest" })).toBeHidden();
  }
});

test("U3: ten tabs load and update, and one of them is the speaker", async ({ page, context, start, model }) => {
  await openSession(page, await start({ env: model.env }));
  const tabs = [page];
  while (tabs.length < 10) tabs.push(await context.newPage());
  for (const tab of tabs.slice(1)) await tab.goto(page.url());
  const last = tabs[9] ?? page;
  await say(last, "hello");
  const reply = await model.next();
  reply.write({ content: "To all" });
  for (const tab of tabs) await expect(tab.locator(".reply")).toHaveText("To all");

  const speakers = async (tab: Page) =>
    (await tab.evaluate(() => navigator.locks.query())).held?.map((lock) => lock.clientId);
  const used = await speakers(page);
  expect(used).toHaveLength(1);
  await page.close();
  expect(await speakers(last)).toEqual(used);
  await last.close();
  reply.finish(" that are left");
  for (const tab of tabs.slice(1, 9)) await expect(tab.locator(".reply")).toHaveText("To all that are left");
  await expect.poll(() => speakers(tabs[1] ?? page)).toHaveLength(1);
});

test("the first paint takes under 150 KB gzipped", () => {
  expect(firstPaintBytes()).toBeLessThan(150_000);
});
