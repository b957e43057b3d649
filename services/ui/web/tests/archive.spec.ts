import { readFileSync } from "node:fs";
import { calls, composer, expect, openSession, say, shell, test } from "./fixture";
import { appendTurns } from "./history";

const script = [{ calls: [shell("echo made")] }, { text: "First answer." }, { text: "Second answer." }];

test("a session is renamed, archived, restored, exported, deleted and imported", async ({ page, start }) => {
  const stack = await start({ script });
  await openSession(page, stack);
  await say(page, "hello");
  await expect(page.locator(".ending")).toBeVisible();
  await say(page, "/rename");
  await page.getByLabel("Title").fill("问候");
  await page.keyboard.press("Enter");
  await expect(page.locator(".entry-title, .bar h1")).toHaveText(["问候", "问候"]);

  await say(page, "/archive");
  await expect(page.locator(".entry")).toHaveCount(0);
  await page.getByRole("link", { name: "Archive" }).click();
  await expect(page.getByRole("heading", { name: "Disk use" })).toBeVisible();
  await page.getByRole("button", { name: "Restore" }).click();
  await page.locator(".entry").click();

  await say(page, "/export");
  await page.getByLabel("JSON Lines").check();
  const downloading = page.waitForEvent("download");
  await page.keyboard.press("Enter");
  const file = await (await downloading).path();
  expect(readFileSync(file, "utf8")).toContain("First answer.");

  await say(page, "/delete");
  await expect(page.getByRole("dialog")).toContainText("问候");
  await page.keyboard.press("Enter"); // a second Enter must not delete
  await expect(page.getByRole("dialog")).toBeHidden();
  await say(page, "/delete");
  await page.getByRole("dialog").getByRole("button", { name: "Delete for good" }).click();
  await expect(page.getByLabel("Folder")).toBeVisible();
  await expect(page.locator(".entry")).toHaveCount(0);

  await page.getByRole("link", { name: "Archive" }).click();
  await page.getByRole("button", { name: "Import a session" }).click();
  const submit = page.getByRole("dialog").getByRole("button", { name: "Import a session" });
  await page.getByLabel("Folder to go on in").fill(stack.folder);
  await page
    .getByLabel("An export")
    .setInputFiles({ name: "x.jsonl", mimeType: "text/plain", buffer: Buffer.from("not JSON") });
  await submit.click();
  await expect(page.getByRole("dialog").getByRole("alert")).toBeVisible();
  await page.getByLabel("An export").setInputFiles(file);
  await submit.click();
  await expect(page.locator(".message, .reply")).toHaveText(["hello", "First answer."]);
  await expect(calls(page)).toHaveAttribute("data-status", "ok");
});

test("a fork starts from a reply, or with a message to edit", async ({ page, start }) => {
  await openSession(page, await start({ script }));
  await say(page, "one");
  await say(page, "two");
  await expect(page.locator(".ending")).toHaveCount(2);
  await page.locator(".message").last().hover();
  await page.getByRole("button", { name: "Edit in a fork" }).last().click();
  await expect(composer(page)).toHaveValue("two");
  await expect(page.locator(".message, .reply")).toHaveText(["one", "First answer."]);

  await page.locator(".reply").hover();
  await page.getByRole("button", { name: "Fork from here" }).click();
  await expect(composer(page)).toHaveValue("");
  await expect(page.locator(".message, .reply")).toHaveText(["one", "First answer."]);
  await expect(page.locator(".entry")).toHaveCount(3);
});

test("Ctrl+K finds a Chinese word far back in another session, and runs commands", async ({ page, start }) => {
  const stack = await start({ script: [{ text: "这个函数的缓存没有失效。" }] });
  const session = await openSession(page, stack);
  await say(page, "why is it stale?");
  await expect(page.locator(".ending")).toBeVisible();
  await appendTurns(stack, session, 100);
  await page.getByRole("link", { name: "New session" }).click();

  await page.keyboard.press("Control+k");
  await page.getByRole("dialog").getByRole("combobox").fill("缓存");
  await expect(page.locator("mark")).toHaveText("缓存");
  await page.keyboard.press("Enter");
  await expect(page.locator(".row[data-linked=true]")).toHaveText("这个函数的缓存没有失效。");
  await expect(page.locator(".row[data-linked=true]")).toBeInViewport();

  await page.keyboard.press("Control+k");
  await page.getByRole("dialog").getByRole("combobox").fill("budget");
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Steps")).toBeFocused();
});

test("the palette goes on past thousands of near misses, and keeps the hits that it has", async ({ page, start }) => {
  const stack = await start();
  const session = await stack.session();
  const texts = ["旧的木鱼", ...Array<string>(2100).fill("木，鱼"), "新的木鱼"];
  const events = texts.map((text, i) => ({
    id: `e${i}`,
    session,
    type: "message.edited",
    data: { message: "m" },
    body: { text },
  }));
  await stack.call("log.append", { events });
  await page.keyboard.press("Control+k");
  await page.getByRole("dialog").getByRole("combobox").fill("木鱼");
  await page.getByRole("option", { name: "Show older matches" }).click();
  await expect(page.locator(".choice-detail")).toHaveText(["新的木鱼", "旧的木鱼"]);
});
