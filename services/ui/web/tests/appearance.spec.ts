import AxeBuilder from "@axe-core/playwright";
import { calls, expect, openSession, say, shell, test } from "./fixture";

const markup = "<img src=x onerror=alert(1)>";

test("U6: markup, script links, remote images and escapes stay text", async ({ page, start }) => {
  const text = [
    `${markup} <script>alert(1)</script>`,
    "[one](javascript:alert(1)) [two](&#106;avascript:alert(1)) [three](/api/log) [web](https://example.com/)",
    "![picture](https://example.com/a.png) &lt;b&gt; **注意：**这里",
    "```html\n" + markup + "\n```",
  ].join("\n\n");
  const command = `printf '\\033[31m${markup}\\033[0m\\033]0;title\\007\\n10%%\\r100%%\\n'; false`;
  const stack = await start({ script: [{ reasoning: markup, calls: [shell(command)] }, { text }] });
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url()));
  await openSession(page, stack);
  await say(page, markup);
  const reply = page.locator(".reply");
  await expect(reply).toContainText(`${markup} <script>alert(1)</script>`);
  await expect(reply.locator(".hljs-name")).toHaveText("img");
  await expect(reply.getByRole("link")).toHaveText(["web", "[Image: picture]"]);
  await expect(reply).toContainText("<b>");
  await expect(reply.locator("strong")).toHaveText("注意：");
  await expect(calls(page).locator(".output")).toHaveText(/^<img src=x onerror=alert\(1\)>\n100%\n/);
  await expect(page.locator(".entry-title")).toHaveText(markup);
  await expect(page.locator("main :is(img, script, b), .entry img")).toHaveCount(0);
  expect(fetched.filter((url) => !url.startsWith(stack.url))).toEqual([]);
});

test("Chinese prose keeps its ranges, addresses and Windows paths", async ({ page, start }) => {
  const path = String.raw`C:\Users\张三\.muyu\_old`;
  const text = `需要3~5天，10~20元，~~不对~~。打开 https://example.com/木鱼，然后运行**\`muyu\`**即可，见 ${path}。`;
  await openSession(page, await start({ script: [{ text }] }));
  await say(page, "go");
  const reply = page.locator(".reply");
  await expect(reply).toContainText(
    `需要3~5天，10~20元，不对。打开 https://example.com/木鱼，然后运行muyu即可，见 ${path}。`,
  );
  await expect(reply.locator("del, a, strong")).toHaveText(["不对", "https://example.com/木鱼", "muyu"]);
});

const script = [
  {
    reasoning: "Hm.",
    text: "# Plan\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n```go\nreturn 1 // " + "long ".repeat(60) + "\n```",
    calls: [shell("echo " + "x".repeat(200))],
  },
];

test("axe finds no fault in either theme, and the choice of theme lasts", async ({ page, start }) => {
  const faults = async () =>
    (await new AxeBuilder({ page }).analyze()).violations.flatMap((v) =>
      v.nodes.map((node) => `${v.id}: ${node.html}`),
    );
  await page.emulateMedia({ reducedMotion: "reduce" });
  const stack = await start({ script });
  await expect(page.getByLabel("Mode")).toBeVisible();
  expect(await faults()).toEqual([]);
  await openSession(page, stack, { mode: "ask", pane: "events" });
  await say(page, "go");
  await say(page, "queued");
  await expect(page.locator(".approval")).toBeVisible();
  expect(await faults()).toEqual([]);

  await page.keyboard.press("Control+k");
  await expect(page.getByRole("listbox")).toBeVisible();
  expect(await faults()).toEqual([]);
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Theme: system" }).click();
  await page.getByRole("button", { name: "Theme: light" }).click();
  await page.reload();
  await expect(page.locator(".approval")).toBeVisible();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  expect(await faults()).toEqual([]);
});

test("axe finds no serious fault in any pane or page, and the manifest is sound", async ({ page, context, start }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  const job = { tool: "shell", args: { command: "sleep 600", background: true } };
  await openSession(page, await start({ script: [{ calls: [shell("echo a > a"), job] }, { text: "Done." }] }));
  await say(page, "go");
  await expect(page.getByText("1 file changed")).toBeVisible();
  const links = page.locator(".tabs a, .sidebar footer a");
  for (const href of await links.evaluateAll((all) => all.map((a) => (a as HTMLAnchorElement).href))) {
    await page.goto(href);
    await expect(page.locator(".page > *").first()).toBeVisible();
    const { violations } = await new AxeBuilder({ page }).include(".page").analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect
      .soft(
        serious.flatMap((v) => v.nodes.map((node) => `${v.id}: ${node.html}`)),
        href,
      )
      .toEqual([]);
  }
  const { errors, data } = await (await context.newCDPSession(page)).send("Page.getAppManifest");
  expect(errors).toEqual([]);
  expect(data).toContain("standalone");
});

test.describe("on a Chinese phone", () => {
  test.use({ locale: "zh-CN", viewport: { width: 360, height: 700 }, hasTouch: true });

  test("the page follows the browser's language, in one column", async ({ page, start }) => {
    await start({ script, config: 'mode = "ask"' });
    await say(page, "开始");
    await expect(page.getByRole("button", { name: "允许一次" })).toBeInViewport({ ratio: 1 });
    await expect(page.getByRole("button", { name: "拒绝" })).toBeInViewport({ ratio: 1 });
    await expect(page.locator("html")).toHaveAttribute("lang", "zh-CN");
    expect(await page.locator(".transcript-scroll").evaluate((box) => box.scrollWidth)).toBeLessThanOrEqual(360);

    await page.getByRole("button", { name: "面板" }).click();
    await page.getByRole("link", { name: "事件" }).click();
    await expect(page.locator(".events")).toContainText("approval.requested");
    await page.keyboard.press("Escape");

    await expect(page.locator(".sidebar")).toBeHidden();
    await page.getByRole("button", { name: "会话" }).click();
    await page.getByRole("button", { name: "English" }).click();
    await page.keyboard.press("Escape");
    await expect(page.locator(".sidebar")).toBeHidden();
    await page.reload();
    await expect(page.getByRole("button", { name: "Allow once" })).toBeVisible();
  });
});
