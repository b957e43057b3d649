import type { Page } from "@playwright/test";
import { composer, expect, openSession, say } from "./fixture";
import { test } from "./model";

const providers = (url = "") => `
model = "plain"
[providers.local]
base_url = "${url}"
[providers.local.models.plain]
[providers.local.models.seeing]
images = true
context = 10000
prices = { input = 1.0, cached = 1.0, output = 10.0 }
`;

const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

const paste = (page: Page, name: string, type: string) =>
  composer(page).evaluate(
    (box, file) => {
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File([Uint8Array.from(atob(file.pixel), (c) => c.charCodeAt(0))], file.name, file));
      box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    },
    { name, type, pixel },
  );

test("a model is chosen, and a pasted image reaches one that takes it", async ({ page, start, model }) => {
  await start({ config: providers(model.env.MUYU_BASE_URL) });
  await expect(page.getByTitle("Choose the model")).toContainText("plain");
  await paste(page, "a.png", "image/png");
  await expect(page.locator(".toast")).toContainText("takes no images");

  await page.getByTitle("Choose the model").click();
  await expect(page.getByRole("option", { name: "seeing" })).toBeVisible();
  await page.keyboard.type("nonesuch\n");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("nonesuch");
  await page.getByLabel("provider/name").fill("see");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("button", { name: "Attach images" })).toBeVisible();
  await paste(page, "notes.pdf", "application/pdf");
  await expect(page.locator(".toast")).toContainText("notes.pdf");
  await paste(page, "a.png", "image/png");
  await expect(page.locator(".composer img")).toBeVisible();
  await say(page, "what is this?");
  const first = await model.next();
  expect(first.model).toBe("seeing");
  expect(JSON.stringify(first.prompt)).toContain(pixel);
  first.finish("A dot.");
  await expect(page.locator(".message img")).toBeVisible();
  await expect(page.locator(".facts-spent")).toHaveText("$0.0030 · cache 75% · context 21%");

  await say(page, "/model");
  await page.getByRole("option", { name: "plain" }).click();
  await expect(page.getByTitle("Choose the model")).toContainText("plain");
  await say(page, "/usr is not a command");
  expect((await model.next()).model).toBe("plain");
});

test("a preset is chosen until the first message, and the instructions are named", async ({ page, start, model }) => {
  const stack = await start({ env: model.env, files: { "AGENTS.md": "Be brief." } });
  await expect(page.locator(".facts")).toContainText("AGENTS.md");
  await page.getByLabel("Preset").selectOption("research");
  await say(page, "hello");
  await expect(page.locator(".message")).toBeVisible();
  await expect(page.getByLabel("Preset")).toHaveCount(0);
  expect((await stack.call("log.read", { type: "session.started" })).events).toMatchObject([
    { data: { preset: "research" } },
  ]);

  await openSession(page, stack);
  await page.getByLabel("Preset").selectOption("code");
  await expect(page.getByLabel("Preset")).toHaveValue("code");
  await expect(page.locator(".facts")).toContainText("AGENTS.md");
});

test("a budget is set from the menu, and Esc closes a popup without stopping the turn", async ({
  page,
  start,
  model,
}) => {
  await openSession(page, await start({ env: model.env }));
  await page.getByRole("button", { name: "Commands" }).click();
  await page.getByRole("button", { name: "Set a budget" }).click();
  await page.getByLabel("Steps").fill("1");
  await page.keyboard.press("Enter");
  await expect(page.getByTitle("Budget for each turn")).toHaveText("1 step");
  await say(page, "go");
  const reply = await model.next();

  await composer(page).fill("/");
  await expect(page.getByRole("listbox", { name: "Commands" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("listbox")).toBeHidden();
  await composer(page).fill("/b");
  await page.getByRole("button", { name: "Commands" }).click();
  await page.keyboard.press("Escape");
  await page.getByTitle("Budget for each turn").click();
  await expect(page.getByLabel("Steps")).toHaveValue("1");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
  reply.call({ tool: "shell", args: { command: "true" } });
  await expect(page.locator(".hold")).toContainText("limit of steps");
});
