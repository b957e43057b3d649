import { execFileSync } from "node:child_process";
import { composer, expect, openSession, say } from "./fixture";
import { test } from "./model";

test("retries are one row with a countdown, and a failed turn continues", async ({ page, start, model }) => {
  const stack = await start({ env: model.env, config: "[adapter]\nretry_wait_ms = 1" });
  await openSession(page, stack);
  await say(page, "hello");
  (await model.next()).fail(500, "overloaded");
  const second = await model.next();
  await expect(page.locator(".retry")).toContainText("Attempt 1 failed");
  second.fail(500, "overloaded");
  const third = await model.next();
  await expect(page.locator(".retry")).toContainText(["Attempt 2 failed"]);
  await expect(page.locator(".retry")).toHaveCount(1);
  third.fail(401, "bad key");
  await expect(page.locator(".note.bad")).toContainText("key");
  await expect(page.getByRole("button", { name: "2 failed attempts" })).toBeVisible();

  await page.getByRole("button", { name: "Continue" }).click();
  (await model.next()).finish("Hello.");
  await expect(page.locator(".ending").last()).toContainText(/Done.*cache 75%/);
  await expect(page.locator(".facts")).toContainText(/stand-in.*context 2.1K/);

  await say(page, "again");
  (await model.next()).fail(429, "slow down", { "Retry-After": "50" });
  await expect(page.locator(".retry")).toContainText(/again in [1-4]?\d s/);
  await stack.down();
  await stack.up();
  await expect(page.locator(".hold")).toContainText("Paused");
  await expect(page.locator(".retry")).toHaveCount(0);
});

test("a reply in progress is whole after a reload, and its open reasoning stays open", async ({
  page,
  start,
  model,
}) => {
  await openSession(page, await start({ env: model.env }));
  await say(page, "hello");
  const reply = await model.next();
  await expect(page.getByText("Waiting for the model")).toBeVisible();
  reply.write({ reasoning_content: "Let me see." });
  await expect(page.getByRole("button", { name: "Thinking" })).toBeVisible();
  reply.write({ content: "One, " });
  await expect(page.locator(".reply")).toHaveText("One,");
  await page.reload();
  await expect(page.locator(".reply")).toHaveText("One,");
  await page.getByRole("button", { name: "Thought" }).click();
  reply.write({ content: "two, " });
  await expect(page.locator(".reply")).toHaveText("One, two,");
  reply.finish("three.");
  await expect(page.locator(".ending")).toBeVisible();
  await expect(page.locator(".reply")).toHaveText(["One, two, three."]);
  await expect(page.locator(".fold p")).toHaveText("Let me see.");
});

test("the page says when the stack is away, and comes back with nothing missing or doubled", async ({
  page,
  start,
  model,
}) => {
  const stack = await start({ env: model.env });
  const session = await openSession(page, stack, { pane: "events" });
  await say(page, "first");
  (await model.next()).write({ content: "cut off" });
  await expect(page.locator(".reply")).toHaveText("cut off");

  await stack.down("SIGKILL");
  await expect(page.locator(".banner")).toContainText("not answering");
  await say(page, "second");
  await expect(page.locator(".toast")).toContainText("not answering");
  await expect(composer(page)).toHaveValue("second");

  await stack.up();
  await expect(page.locator(".banner")).toBeHidden();
  await expect(page.locator(".hold")).toContainText("Paused");
  await page.getByRole("button", { name: "Continue" }).click();
  (await model.next()).finish("whole");
  await composer(page).press("Enter");
  const reply = await model.next();

  const ui = (await stack.services()).find((service) => service.name === "ui");
  if (ui) process.kill(ui.pid, "SIGKILL");
  reply.finish("written while the page could not hear");
  await expect(page.locator(".message, .reply")).toHaveText([
    "first",
    "whole",
    "second",
    "written while the page could not hear",
  ]);
  await expect(page.locator(".ending")).toHaveCount(2);
  const stored = (await stack.call("log.read", { session })).events as { seq: number }[];
  await expect(page.locator(".events summary > :first-child")).toHaveText(stored.map((e) => String(e.seq)).reverse());
});

test("a browser with a wrong token or a used link is signed out, until any tab signs in", async ({
  page,
  context,
  start,
}) => {
  const stack = await start();
  const link = (await stack.cli("open", "--print")).trim();
  await page.evaluate(() => localStorage.setItem("muyu.token", '"wrong"'));
  await page.reload();
  await expect(page.getByRole("heading", { name: "signed out" })).toBeVisible();

  const other = await context.newPage();
  await other.goto(link);
  await expect(other).toHaveURL(`${stack.url}/#/`);
  await expect(page.getByLabel("Folder")).toHaveValue(stack.folder);
  expect(await context.cookies()).toEqual([]);

  await other.evaluate(() => localStorage.clear());
  await other.goto("about:blank");
  await other.goto(link);
  await expect(other.getByRole("alert")).toContainText("has been used");
});

test("a message whose answer was lost is kept over a reload, and cannot be doubled", async ({ page, start }) => {
  const stack = await start({ script: [{ text: "One." }, { text: "Two." }] });
  await openSession(page, stack);
  await page.route("**/messages", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await say(page, "once");
  await expect(page.locator(".toast")).toContainText("not answering");
  await page.reload();
  await expect(composer(page)).toHaveValue("once");
  await composer(page).press("Enter");
  await say(page, "next");
  await expect(page.locator(".message, .reply")).toHaveText(["once", "One.", "next", "Two."]);
});

test("a first message whose answer was lost starts one session, even over a reload", async ({ page, start }) => {
  await start({ script: [{ text: "One." }, { text: "Two." }] });
  const started: string[] = [];
  page.on("request", (request) => request.url().endsWith("/messages") && started.push(request.url()));
  await page.route("**/messages", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await say(page, "once");
  await expect(page.locator(".toast")).toContainText("not answering");
  await page.reload();
  await expect(composer(page)).toHaveValue("once");
  await composer(page).press("Enter");
  await expect(page.locator(".message, .reply")).toHaveText(["once", "One."]);
  expect(started).toEqual([started[0], started[0]]);
});

test.describe("in Chinese", () => {
  test.use({ locale: "zh-CN" });

  test("an error leads with a Chinese sentence", async ({ page, start, model }) => {
    const stack = await start({ env: model.env });
    await page.getByLabel("文件夹").fill(`${stack.folder}/nowhere`);
    await expect(page.locator(".note.bad")).toContainText(/^填写的内容有误。.*nowhere/);
    await openSession(page, stack);
    await say(page, "你好");
    (await model.next()).fail(401, "bad key");
    await expect(page.locator(".note.bad")).toContainText(/^提供方不接受这个密钥.*key/);
  });
});

test("on a full disk the page says so, keeps the message, and sends it once", async ({ page, start }) => {
  test.skip(process.platform !== "linux", "only Linux can limit the files of a running process");
  const stack = await start({ script: [{ text: "One." }, { text: "Two." }] });
  await openSession(page, stack);
  const bus = (await stack.services()).find((service) => service.name === "bus");
  const allow = (bytes: string) => execFileSync("prlimit", [`--pid=${bus?.pid ?? ""}`, `--fsize=${bytes}:`]);
  allow("0");
  await say(page, "keep me");
  await expect(page.locator(".banner")).toContainText("cannot write to its disk");
  await expect(composer(page)).toHaveValue("keep me");

  allow("unlimited");
  await composer(page).press("Enter");
  await expect(page.locator(".banner")).toBeHidden();
  await say(page, "next");
  await expect(page.locator(".message, .reply")).toHaveText(["keep me", "One.", "next", "Two."]);
});
