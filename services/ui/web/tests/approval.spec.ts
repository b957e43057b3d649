import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { calls, composer, expect, openSession, say, shell, test } from "./fixture";

test("a refusal carries its note, and always shows its rule and asks no more", async ({ page, start }) => {
  const script = [
    { calls: [shell("touch refused")] },
    { calls: [shell("mkdir -p made")] },
    { calls: [shell("mkdir -p made")] },
    { text: "Done." },
  ];
  const stack = await start({ script });
  await openSession(page, stack, { mode: "ask" });
  await say(page, "go");
  const approval = page.getByRole("region", { name: "Approval" });
  await approval.getByRole("textbox").fill("make a folder instead");
  await approval.getByRole("button", { name: "Refuse" }).click();

  await expect(approval.locator(".approval-rules")).toContainText("mkdir");
  await approval.getByRole("button", { name: "Always allow" }).click();
  await expect(page.locator(".ending")).toContainText("Done");
  await expect(page.locator(".call[data-status=ok]")).toHaveCount(2);
  await calls(page).first().getByRole("button").click();
  await expect(calls(page).first()).toContainText("make a folder instead");
  expect(existsSync(join(stack.folder, "refused"))).toBe(false);
});

test("an approval takes no keystroke from the draft, and hides nothing of the command", async ({ page, start }) => {
  const stack = await start({
    script: [
      { calls: [shell("until [ -e go ]; do sleep 0.02; done")] },
      { calls: [shell("echo safe \u202e\r# touch x")] },
    ],
  });
  await openSession(page, stack, { mode: "ask" });
  await say(page, "go");
  await page.getByRole("button", { name: "Allow once" }).click();
  await expect(composer(page)).toBeFocused();
  await page.keyboard.type("half a ");
  writeFileSync(join(stack.folder, "go"), "");
  await expect(page.locator(".approval .command")).toHaveText("echo safe \\u{202e}\\u{d}# touch x");
  await page.keyboard.type("thought, y a 1 \n");
  await expect(page.locator(".queue-text")).toHaveText("half a thought, y a 1");
  expect((await stack.call("approval.list", {})).approvals).toHaveLength(1);
});
