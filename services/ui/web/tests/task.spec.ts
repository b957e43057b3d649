import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { calls, composer, expect, openSession, say, shell, test } from "./fixture";

test("a task is sent, approved and seen, and is the same after a reload", async ({ page, start }) => {
  const stack = await start({
    config: 'mode = "ask"',
    files: { ".git/HEAD": "ref: refs/heads/trunk\n" },
    script: [
      { reasoning: "A sum will do.", text: "Let me **add** them.", calls: [shell("echo $((6 * 7)) | tee answer")] },
      { text: "The answer is in `answer`." },
    ],
  });
  await expect(page.getByLabel("Folder")).toHaveValue(stack.folder);
  await expect(page.getByTitle("Branch")).toHaveText("trunk");
  await expect(page.getByLabel("Mode")).toHaveValue("ask");
  await expect(page.getByText("Scripted replies, not a real model")).toBeVisible();
  await say(page, "work out the answer");

  const approval = page.getByRole("region", { name: "Approval" });
  await expect(approval).toContainText("echo $((6 * 7)) | tee answer");
  await expect(approval).toContainText(stack.folder);
  await expect(page.getByRole("region", { name: "Needs you" })).toContainText("work out the answer");
  await expect(page).toHaveTitle("(1) work out the answer · Muyu");
  expect(existsSync(join(stack.folder, "answer"))).toBe(false);
  await approval.getByRole("button", { name: "Allow once" }).click();

  const conversation = page.getByRole("region", { name: "Conversation" });
  async function unfolded() {
    await expect(page.locator(".ending")).toContainText(/Done.*1 file changed.*last command exited with 0/);
    await expect(conversation).not.toContainText("A sum will do.");
    await page.getByRole("button", { name: "Thought" }).click();
    await calls(page).getByRole("button").click();
    await expect(conversation).toContainText("A sum will do.");
    await expect(calls(page).locator(".output")).toContainText("42");
    return conversation.innerText();
  }
  const before = await unfolded();
  expect(before).toContain("Let me add them.");
  await page.reload();
  expect(await unfolded()).toBe(before);
  expect(readFileSync(join(stack.folder, "answer"), "utf8")).toBe("42\n");
});

test("a folder that does not exist is named, and the message waits for a good one", async ({ page, start }) => {
  const stack = await start({ script: [{ text: "Hello." }] });
  const other = join(stack.folder, "另一个 folder");
  await page.getByLabel("Folder").fill(other);
  await expect(page.locator(".note.bad")).toContainText("另一个 folder");
  await say(page, "hello");
  await expect(page.locator(".toast")).toContainText("另一个 folder");
  await expect(composer(page)).toHaveValue("hello");

  mkdirSync(other);
  await page.getByLabel("Folder").fill(`"${other}"`);
  await page.getByLabel("Mode").selectOption("plan");
  await page.reload();
  await composer(page).press("Enter");
  await expect(page.locator(".reply")).toHaveText("Hello.");
  expect((await stack.call("session.list", {})).sessions).toMatchObject([{ cwd: other, mode: "plan" }]);
  await expect(page.locator(".entry")).toBeVisible();
  await page.getByRole("link", { name: "New session" }).click();
  await expect(page.getByLabel("Folder")).toHaveValue(other);
  await expect(composer(page)).toHaveValue("");
});

test("a !command runs with no model, shows live output, and is stopped by Esc", async ({ page, start }) => {
  await start();
  await expect(page.getByRole("button", { name: "No model is ready" })).toBeVisible();
  await say(page, "!echo $((40 + 2)); sleep 600");
  await expect(calls(page).locator(".output")).toHaveText("42");
  await page.reload();
  await expect(calls(page).locator(".output")).toHaveText("42");
  await page.keyboard.press("Escape");
  await expect(calls(page)).toHaveAttribute("data-status", "cancelled");

  await say(page, "！exit 3");
  await expect(calls(page).last().locator(".call-state")).toHaveText("exit 3");
});

test("the mode can be changed, and the events are there to read", async ({ page, start }) => {
  await openSession(page, await start({ script: [{ text: "Fine." }] }), { mode: "ask" });
  await page.getByLabel("Mode").selectOption("full");
  await expect(page.getByLabel("Mode")).toHaveValue("full");
  await say(page, "hello");
  await page.getByRole("link", { name: "Events" }).click();
  const pane = page.getByRole("complementary", { name: "Events" });
  await expect(pane.locator("summary").first()).toContainText("turn.finished");
  await pane.getByRole("searchbox").fill("session.configured");
  await pane.locator("summary").click();
  await expect(pane.locator("pre")).toContainText('"mode": "full"');
  await page.reload();
  await expect(pane).toBeVisible();
});
