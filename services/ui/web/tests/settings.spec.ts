import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { binary } from "./build";
import { expect, openSession, say, shell, test } from "./fixture";
import type { Stack } from "./stack";

const open = (page: Page, stack: Stack, section: string) => page.goto(`${stack.url}/#/settings?section=${section}`);
const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const config = (stack: Stack) => join(stack.home, "config.toml");
const text = (page: Page) => page.locator(".settings-text textarea");

async function enter(page: Page, label: string, value: string) {
  await page.getByLabel(label, { exact: true }).fill(value);
  await page.keyboard.press("Enter");
}

test("a field is saved beside the user's comments, and a mistake is named", async ({ page, start }) => {
  const stack = await start({ script: [], config: "mode = 'auto' # mine\n" });
  const saved = () => expect.poll(() => readFileSync(config(stack), "utf8"));
  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByLabel("Mode", { exact: true }).selectOption("ask");
  await saved().toBe('mode = "ask" # mine\n');
  await enter(page, "Steps", "-1");
  await expect(page.getByRole("alert")).toContainText("budget.max_steps is -1");

  await open(page, stack, "web");
  await enter(page, "Engines", "bing，mojeek");
  await saved().toBe('mode = "ask" # mine\n\n[web]\nengines = ["bing","mojeek"]\n');
  await expect(page.getByLabel("Engines")).toHaveValue("bing, mojeek");
  await enter(page, "Engines", "");
  await saved().toBe('mode = "ask" # mine\n\n[web]\n');

  await page.getByRole("link", { name: "New session" }).click();
  await expect(page.getByText("Asks before each command or change.")).toBeVisible();
});

test("what is typed as soon as a field appears stays", async ({ page, start }) => {
  await start();
  await page.evaluate(() => {
    new MutationObserver((_, observer) => {
      const box = document.querySelector<HTMLInputElement>(".settings-field input");
      if (!box) return;
      observer.disconnect();
      box.value = "early";
      box.dispatchEvent(new Event("input"));
    }).observe(document.body, { childList: true, subtree: true });
  });
  await page.getByRole("link", { name: "Settings" }).click();
  await expect(page.getByText("cannot work yet")).toBeVisible();
  await page.getByLabel("Mode", { exact: true }).selectOption("ask");
  await expect(page.getByText("Saved")).toBeVisible();
  await expect(page.getByLabel("Model", { exact: true })).toHaveValue("early");
});

test("the editor keeps a draft, and overwrites no other editor's change unasked", async ({ page, start }) => {
  const stack = await start({ config: "mode = 'ask'" });
  writeFileSync(config(stack), "mode = ask");
  await open(page, stack, "web");
  await expect(page.getByRole("alert")).toContainText("line 1");
  await press(page, "Edit config.toml");
  await text(page).fill("[undo]\nstore_mb = 5");
  await page.keyboard.press("Escape");
  writeFileSync(config(stack), "# theirs");
  await press(page, "Edit config.toml");
  await press(page, "Save");
  await expect(page.getByLabel("The file as it is now")).toHaveValue("# theirs");
  expect(readFileSync(config(stack), "utf8")).toBe("# theirs");
  await press(page, "Replace it with mine");
  await expect(page.getByText("Changes to [undo] apply")).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a preset is made, becomes the default, and is deleted", async ({ page, start }) => {
  const stack = await start();
  const row = (name: string) => page.getByRole("listitem").filter({ has: page.getByText(name, { exact: true }) });
  await open(page, stack, "presets");
  await press(page, "New preset");
  await enter(page, "Name (letters, digits, - and _)", "Review");
  await text(page).fill('description = "Finds bugs."');
  await press(page, "Save");
  await row("review").getByRole("button", { name: "Make default" }).click();
  await expect(row("review").locator(".badge")).toHaveText(["default", "yours"]);
  await press(page, "Edit research");
  await press(page, "Save");
  await press(page, "Delete research");
  await press(page, "Delete");
  await expect(row("research").locator(".badge")).toHaveCount(0);
  expect(existsSync(join(stack.home, "presets/research.toml"))).toBe(false);
});

test.describe("in Chinese", () => {
  test.use({ locale: "zh-CN" });

  test("presets are described, and what is broken is said to be, before the server's words", async ({
    page,
    start,
  }) => {
    const stack = await start({ script: [] });
    mkdirSync(join(stack.home, "presets"));
    writeFileSync(join(stack.home, "presets/review.toml"), "tool = []");
    writeFileSync(join(stack.home, "mcp.json"), "{");
    const problem = /这个预设的文件有误.*review\.toml: line 1: unknown key "tool"/;
    await open(page, stack, "presets");
    await expect(page.getByRole("alert")).toHaveText(problem);
    await expect(page.locator(".settings-list")).not.toContainText(/Coding|Reading/);
    await open(page, stack, "servers");
    await expect(page.getByRole("alert")).toHaveText(/^配置有误.*mcp\.json/);

    await page.goto(`${stack.url}/#/?preset=review`);
    await expect(page.getByRole("alert")).toHaveText(problem);
    await expect(page.getByRole("option", { name: "review" })).toHaveAttribute("title", problem);
    await expect(page.getByRole("option", { name: "research" })).toHaveAttribute("title", /^阅读/);
  });
});

test("a rule is revoked", async ({ page, start }) => {
  const stack = await start({ script: [{ calls: [shell("git status")] }, { text: "Done." }] });
  await openSession(page, stack, { mode: "ask" });
  await say(page, "look");
  await page
    .locator(".approval")
    .getByRole("button", { name: /always/i })
    .click();
  await expect(page.locator(".approval")).toHaveCount(0);
  await open(page, stack, "permissions");
  await page.getByRole("button", { name: /^Revoke.*git status/ }).click();
  await expect(page.getByText("No rules yet.")).toBeVisible();
});

test("saved servers are started, and plugins, sign-in and the fish are shown", async ({ page, start }) => {
  const stack = await start();
  await open(page, stack, "servers");
  await press(page, "Edit mcp.json");
  const own = { command: binary, args: ["mcp"], env: { MUYU_HOME: stack.home } };
  await text(page).fill(JSON.stringify({ mcpServers: { gone: { command: "no-such-program" }, own } }));
  await press(page, "Save");
  await expect(page.locator(".settings-list .badge")).toHaveText(["failed", "ready"]);

  const plugin = join(stack.folder, "notes");
  mkdirSync(plugin);
  writeFileSync(join(plugin, "plugin.toml"), 'name = "notes"\nversion = "1.0.0"\ndescription = "Keeps notes."');
  await stack.cli("plugin", "add", plugin, "--yes");
  await open(page, stack, "plugins");
  await expect(page.locator(".settings-list")).toContainText("Keeps notes.");
  await open(page, stack, "providers");
  await expect(page.locator(".settings .login")).toBeVisible();
  await open(page, stack, "fish");
  await expect(page.locator(".settings").getByLabel("Volume")).toBeVisible();
});
