import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { test as base, expect, say } from "./fixture";

/** Adds a stand-in for the API, for a local server and for the web chat, and settings that point at it. */
const test = base.extend<{ site: { host: string; config: string; close: () => void } }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  site: async ({}, use) => {
    const server = createServer(({ url, headers: { authorization } }, response) => {
      const send = (status: number, body: object) => response.writeHead(status).end(JSON.stringify(body));
      if (url === "/api/v0/users/current") send(200, { code: authorization === "Bearer web-token" ? 0 : 40003 });
      else if (authorization === "Bearer sk-poor") send(402, { error: { message: "Insufficient Balance" } });
      else if (authorization !== "Bearer sk-good") send(401, { error: { message: "Authentication Fails" } });
      else if (url === "/v1/models") send(200, { data: [{ id: "large" }, { id: "small" }] });
      else send(200, { choices: [{ message: { content: "Hello." }, finish_reason: "stop" }] });
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    const config = [
      "login.keychain = false",
      `login.browser = ${JSON.stringify([process.execPath, "-e", "new net.Socket({ fd: 3 }).resume()", "--"])}`,
      `providers.deepseek.base_url = "http://${host}/v1"`,
      `providers.deepseek-web.base_url = "http://${host}"`,
    ].join("\n");
    const close = () => server.close().closeAllConnections();
    await use({ host, config, close });
    close();
  },
});

async function connect(page: Page, text: string) {
  await page.getByLabel("A DeepSeek API key").fill(text);
  await page.getByRole("button", { name: "Connect" }).click();
}

test("the first run takes a key, and the model answers with no restart", async ({ page, start, site }) => {
  await start({ config: site.config });
  await connect(page, "sk-wrong");
  await expect(page.getByRole("alert")).toContainText("was refused");
  await connect(page, " sk-good ");
  await expect(page.locator(".toast")).toContainText("logins.json, which only you can read");
  await expect(page.locator(".login-first")).toBeHidden();
  await say(page, "hi");
  await expect(page.locator(".reply")).toContainText("Hello.");
  expect(await page.evaluate(() => JSON.stringify(localStorage) + location.href)).not.toContain("sk-good");
});

test("no balance is told from no network", async ({ page, start, site }) => {
  await start({ config: site.config });
  await connect(page, "sk-poor");
  await expect(page.locator(".toast")).toContainText("has no balance");
  await page.getByRole("link", { name: "Sign-in" }).click();
  await expect(page.getByLabel("Provider")).toBeVisible();
  site.close();
  await connect(page, "sk-good");
  await expect(page.locator(".login").getByRole("alert")).toContainText("cannot be reached");
});

test("a local server is asked for only what it needs", async ({ page, start, site }) => {
  await start({ config: site.config });
  await connect(page, site.host);
  await page.getByLabel("This server’s key").fill("sk-good");
  await page.keyboard.press("Enter");
  await page.locator(".login-first select").selectOption("small");
  await page.getByRole("button", { name: "Connect" }).click();
  await expect(page.locator(".facts")).toContainText("local/small");
});

test("the web chat is turned on only after its warning, and off by signing out", async ({ page, start, site }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await start({ config: site.config });
  await page.getByRole("link", { name: "Other ways to sign in" }).click();
  await expect(page.getByText("terms forbid automated use")).toBeVisible();
  const [browser, token] = [page.getByRole("button", { name: "login page" }), page.getByLabel("userToken")];
  await expect(browser).toBeDisabled();
  await expect(token).toBeDisabled();
  await page.getByLabel("I accept the risk").check();

  await token.fill('{"value":"web-token","__version":"0"}');
  await token.press("Enter");
  await expect(page.locator(".login li")).toContainText("deepseek-web");
  await expect(token).toHaveValue("");
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  await page.getByRole("button", { name: "Sign out of deepseek-web" }).click();
  await expect(page.getByText("not signed in to any provider")).toBeVisible();

  await browser.click();
  const cancel = page.getByRole("button", { name: "Cancel" });
  await expect(cancel).toBeVisible();
  // The first click may overtake the request that opens the browser.
  await expect(async () => {
    if (await cancel.isVisible()) await cancel.click({ timeout: 1000 });
    await expect(page.getByRole("alert")).toContainText("closed before you signed in", { timeout: 1000 });
  }).toPass();
});
