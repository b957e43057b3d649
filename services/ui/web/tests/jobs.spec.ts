import { expect, openSession, test } from "./fixture";

const background = (command: string, tty = false) => ({ tool: "shell", args: { command, background: true, tty } });

test("a job's output is live, and it takes input and can be killed", async ({ page, start }) => {
  const echo = background('echo "<b>ready</b>"; while read -r line; do echo "got $line"; done');
  const stack = await start({
    script: [{ calls: [echo, background("echo waiting; sleep 600", true)] }, { text: "Up." }],
  });
  const session = await openSession(page, stack, { mode: "full", pane: "jobs" });
  await expect(page.locator(".jobs")).toContainText("No jobs");
  await stack.call("message.send", { session, text: "start them" });

  const reader = page.locator(".jobs-entry", { hasText: "while read" });
  const sleeper = page.locator(".jobs-entry", { hasText: "sleep 600" });
  await expect(reader.locator(".output")).toHaveText("<b>ready</b>");
  await reader.getByRole("textbox").fill("木鱼");
  await reader.getByRole("textbox").press("Enter");
  await expect(reader.locator(".output")).toContainText("got 木鱼");

  await page.reload();
  await expect(reader.locator(".output")).toContainText("got 木鱼");
  await expect(sleeper.locator(".output")).toContainText("waiting");
  await sleeper.getByRole("button", { name: "Ctrl-C" }).click();
  await expect(sleeper).toContainText("Exit 130");
  await reader.getByRole("button", { name: "Kill" }).click();
  await expect(reader).toContainText("Killed");
  await expect(reader.locator(".output")).toContainText("got 木鱼");
  await expect(reader.getByRole("textbox")).toHaveCount(0);
  expect((await stack.call("job.list", {})).jobs).toEqual([]);
});
