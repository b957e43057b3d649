import type { Page } from "@playwright/test";
import { composer, expect, openSession, say } from "./fixture";
import { test } from "./model";

const queue = (page: Page) => page.locator(".queue-text");
const press = (page: Page, message: string, name: string) =>
  page.getByRole("listitem").filter({ hasText: message }).getByRole("button", { name }).click();

test("queued messages are edited, deleted and reordered, and wait after Esc", async ({ page, start, model }) => {
  await openSession(page, await start({ env: model.env }));
  for (const text of ["first", "second", "third", "fourth"]) await say(page, text);
  await model.next();
  await expect(queue(page)).toHaveText(["second", "third", "fourth"]);

  await composer(page).press("ArrowUp");
  await page.getByLabel("Queued message").press("Escape");
  await expect(composer(page)).toBeFocused();
  await composer(page).press("ArrowUp");
  await expect(page.getByLabel("Queued message")).toBeFocused();
  await page.keyboard.type(", edited");
  await page.keyboard.press("Enter");
  await press(page, "third", "Delete");
  await expect(queue(page)).toHaveText(["second", "fourth, edited"]);
  await press(page, "fourth", "Move up");
  await expect(queue(page)).toHaveText(["fourth, edited", "second"]);
  await expect(page.locator(".ending")).toHaveCount(0);

  await page.keyboard.press("Escape");
  await expect(page.locator(".ending")).toContainText("Stopped");
  await expect(queue(page)).toHaveText(["fourth, edited", "second"]);
  await page.getByRole("button", { name: "Continue" }).click();
  for (const text of ["fourth, edited", "second"]) {
    const request = await model.next();
    expect(request.prompt).toContain(text);
    request.finish("ok");
  }
  await expect(page.locator(".message")).toHaveText(["first", "fourth, edited", "second"]);
});

test("a message steers the turn, or stops it and runs", async ({ page, start, model }) => {
  await openSession(page, await start({ env: model.env }));
  await say(page, "begin");
  const first = await model.next();
  await say(page, "later");
  await say(page, "urgent");
  await say(page, "by button");
  await press(page, "by button", "Steer now");
  await say(page, "by key", "Control+Enter");
  await expect(page.getByText("enters after this step")).toHaveCount(2);
  first.finish("one");
  const steered = await model.next();
  expect(steered.messages.slice(-2).map((m) => m.content)).toEqual(["by button", "by key"]);
  await expect(page.locator(".message", { hasText: "Steered" })).toHaveCount(2);

  steered.write({ content: "never finished" });
  await expect(page.locator(".reply").last()).toHaveText("never finished");
  await press(page, "urgent", "Stop and run this");
  expect((await model.next()).prompt).toContain("urgent");
  await expect(queue(page)).toHaveText(["later"]);
  await expect(page.locator(".reply")).toHaveText(["one"]);
});

test("an edit is not lost when its message starts", async ({ page, start, model }) => {
  await openSession(page, await start({ env: model.env }));
  await say(page, "first");
  await say(page, "second");
  await press(page, "second", "Edit");
  await page.getByLabel("Queued message").fill("second thoughts");
  (await model.next()).finish("ok");
  await expect(composer(page)).toHaveValue("second thoughts");
});

test("U1: Enter does not send during composition, and a draft survives a reload", async ({ page, start, model }) => {
  await openSession(page, await start({ env: model.env }));
  await composer(page).fill("你好");
  await composer(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await composer(page).dispatchEvent("compositionend");
  await composer(page).dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await composer(page).press("Shift+Enter");
  await page.keyboard.type("world");
  await page.reload();
  await expect(composer(page)).toHaveValue("你好\nworld");
  await composer(page).press("Enter");
  expect((await model.next()).messages.slice(1)).toEqual([{ role: "user", content: "你好\nworld" }]);
});
