import { spawn } from "node:child_process";
import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { binary } from "./build";
import { expect, test } from "./fixture";

const entry = (page: Page, name: string) => page.getByRole("article", { name });
const press = (scope: Pick<Page, "getByRole">, name: string) => scope.getByRole("button", { name }).click();

async function expectAccessible(page: Page) {
  expect((await new AxeBuilder({ page }).analyze()).violations.map((v) => v.id)).toEqual([]);
}

test.use({ reducedMotion: "reduce" });

test("a schedule is made, run, changed, paused and removed", async ({ page, start }) => {
  const stack = await start({ script: [{ text: "All is well." }] });
  await page.getByRole("link", { name: "Automation" }).click();
  await press(page, "New schedule");
  const form = page.getByRole("dialog");
  await form.getByLabel("Name").fill("yearly");
  await form.getByLabel("When").fill("61 9 1 1 *");
  await form.getByLabel("Folder").fill(stack.folder);
  await form.getByRole("textbox", { name: "Prompt" }).fill("<b>check</b> the build");
  await press(form, "Save");
  await expect(form.getByRole("alert")).toContainText("above maximum (59)");
  await form.getByLabel("When").fill("30 9 1 1 *");
  await expectAccessible(page);
  await press(form, "Save");

  const yearly = entry(page, "yearly");
  await expect(yearly).toContainText("<b>check</b> the build");
  await expect(yearly.locator(".automation-next li")).toHaveCount(3);
  await press(yearly, "Run now");
  await expect(yearly.locator(".automation-runs li")).toContainText(["Done"]);

  await press(yearly, "Edit");
  await form.getByRole("combobox", { name: "Runs" }).selectOption("Command");
  await form.getByRole("textbox", { name: "Command" }).fill("echo oops; exit 3");
  await press(form, "Save");
  await expect(yearly).toContainText("echo oops");
  await press(yearly, "Run now");
  await expect(yearly.locator(".automation-runs li")).toContainText(["Failed · exit 3", "Done"]);
  await expectAccessible(page);
  await yearly.getByRole("link").last().click();
  await expect(page.getByText("All is well.")).toBeVisible();
  await page.goBack();

  await press(yearly, "Pause");
  await expect(yearly.locator(".automation-next")).toHaveCount(0);
  await press(yearly, "Remove");
  await press(form, "Remove");
  await expect(yearly).toHaveCount(0);
});

test("a rule is tested on the past, fires, runs out and is resumed", async ({ page, start }) => {
  const stack = await start({ script: [{ text: "Seen." }] });
  const strike = () => stack.call("fish.strike", { reason: "knock" });
  await strike();
  await page.getByRole("link", { name: "Automation" }).click();
  await press(page, "New rule");
  const form = page.getByRole("dialog");
  const fields = { Name: "knocks", "Event types": "fish.struck", Pattern: "knock", Folder: stack.folder };
  for (const [name, value] of Object.entries({ ...fields, Prompt: "Answer it." }))
    await form.getByRole("textbox", { name }).fill(value);
  await form.getByLabel("Gather for").fill("1");
  await form.getByLabel("Runs until resumed").fill("1");
  await press(form, "Test on the past");
  await expect(form.getByRole("status")).toHaveText("Matches: 1. Runs: at most 1.");
  await press(form, "Save");

  const knocks = entry(page, "knocks");
  await expect(knocks).toContainText("1 of 1 runs left");
  await strike();
  await expect(knocks).toContainText("Done");
  await expect(knocks).toContainText("Out of runs");
  await press(knocks, "Resume");
  await expect(knocks).toContainText("1 of 1 runs left");
});

test("a subscriber shows its lag and last error", async ({ page, start }) => {
  const stack = await start();
  await stack.call("fish.strike", {});
  const args = ["on", "fish.struck", "--name", "phone", "--after", "0", "--", "false"];
  const env = { PATH: process.env.PATH, MUYU_HOME: stack.home };
  const subscriber = spawn(binary, args, { env, stdio: "ignore", timeout: 120_000 });
  await page.getByRole("link", { name: "Automation" }).click();
  const phone = entry(page, "phone");
  await expect(phone).toContainText("Failing");
  await expect(phone).toContainText("1 behind");
  await expect(phone).toContainText("exit status 1");
  subscriber.kill();
  await expect(phone).toContainText("Not running");
  await press(phone, "Remove");
  await press(page.getByRole("dialog"), "Remove");
  await expect(phone).toHaveCount(0);
});
