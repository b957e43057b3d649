import { composer, expect, openSession, say, shell, test } from "./fixture";

test("@ completes the paths that are not ignored, the best first", async ({ page, start }) => {
  const files = { "calc/add.go": "", "lib/my Calc.go": "", "out/calc.o": "", ".gitignore": "out\n" };
  await openSession(page, await start({ files }));
  await composer(page).pressSequentially("看看@calc");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveText(["calc/", "lib/my Calc.go", "calc/add.go"]);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.keyboard.type("please");
  await expect(composer(page)).toHaveValue('看看@"lib/my Calc.go" please');
});

test("a call names its prompt and approval, and the Events pane has times and services", async ({ page, start }) => {
  const stack = await start({ script: [{ calls: [shell("echo hi > a")] }, { text: "Done." }] });
  await openSession(page, stack, { mode: "ask", pane: "events" });
  await say(page, "write a greeting");
  await page.getByRole("button", { name: "Allow once" }).click();
  await page.getByRole("link", { name: "last command" }).click();
  await expect(page.locator(".card-origin")).toHaveText(/For: write a greetingYou allowed it once at/);
  await page.getByRole("link", { name: "For: write" }).click();
  await expect(page.locator(".row[data-linked=true]")).toHaveText("write a greeting");

  await expect(page.locator(".events-timeline p")).toContainText(/Tools.*Waiting for you/);
  await expect(page.locator(".events-health .icon-check")).toHaveCount(6);
  await stack.down();
  await expect(page.locator(".events-health")).toHaveText("The services are not answering.");
});

test("a notification comes only while the page is not being looked at", async ({ page, start }) => {
  // A headless browser shows no notifications, and its pages always have the focus.
  const shown: string[] = [];
  await page.exposeFunction("record", (text: string) => shown.push(text));
  await page.addInitScript(`
    window.Notification = class {
      static requestPermission = async () => "granted";
      constructor(title, { body }) { record(title + ": " + body); }
    };`);
  await openSession(
    page,
    await start({ script: [{ text: "One." }, { calls: [shell("touch a")] }, { text: "Two." }] }),
    { mode: "ask" },
  );
  await page.getByRole("button", { name: "Notify me" }).click();
  await say(page, "first");
  await expect(page.locator(".ending")).toBeVisible();
  await page.evaluate("document.hasFocus = () => false; true");
  await say(page, "second");
  await expect.poll(() => shown).toEqual(["first: Needs you"]);
  await page.getByRole("button", { name: "Allow once" }).click();
  await expect.poll(() => shown).toEqual(["first: Needs you", "first: Done"]);
});
