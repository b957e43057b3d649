import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { calls, expect, openSession, say, test as base } from "./fixture";

const hostile = "&lt;img src=x onerror=alert(1)>";

const pages: Record<string, string> = {
  "/duck": `<form id="challenge-form"></form>`,
  "/bing": `<ol id=b_results>
    <li class=b_algo><h2><a href="https://a.example/wooden-fish">The wooden fish 木鱼</a></h2><p>It keeps time during chanting.</p>
    <li class=b_algo><h2><a href="https://b.example/">${hostile}</a></h2><p>${hostile}</p></ol>`,
  "/guide": `<title>Guide ${hostile}</title><h1>Knock</h1><img alt=map src=/map.png><p>${"Knock twice. ".repeat(40)}`,
};

/** `site` stands in for every engine and page. */
const test = base.extend<{ site: { url: string; config: string } }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  site: async ({}, use) => {
    const server = createServer((request, response) => {
      const path = request.url?.split("?")[0] ?? "";
      if (path === "/old") response.writeHead(302, { Location: "/guide" });
      else response.writeHead(path in pages ? 200 : 404, { "Content-Type": "text/html; charset=utf-8" });
      response.end(pages[path]);
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    const endpoints = { duckduckgo: "duck", duckduckgo_lite: "duck", bing: "bing", mojeek: "mojeek" };
    const lines = Object.entries(endpoints).map(([engine, path]) => `${engine}_url = "http://${host}/${path}"`);
    const config = ["[web]", ...lines, `allow_hosts = ["${host}"]`, "body_cap_chars = 300"].join("\n");
    await use({ url: `http://${host}`, config });
    server.close();
  },
});

test("a search card shows the engines, the sources and what the model read", async ({ page, start, site }) => {
  const search = (tool: string, query: string) => ({ calls: [{ tool, args: { query } }] });
  const script = [search("web_search", "wooden fish"), search("bing_search", "pizza"), { text: "Found." }];
  const stack = await start({ config: site.config, script });
  await openSession(page, stack);
  await say(page, "look it up");
  const [found, doubtful] = [calls(page).nth(0), calls(page).nth(1)];

  await found.getByText("Bing · 2 results").click();
  await expect(found.getByRole("list", { name: "Engines tried" }).getByRole("listitem")).toHaveText([
    "DuckDuckGo · blocked · rests 60 min",
    "DuckDuckGo Lite · blocked · rests 60 min",
    "Bing · answered",
  ]);
  const sources = found.getByRole("list", { name: "Sources" }).getByRole("link");
  await expect(sources).toHaveText(["The wooden fish 木鱼", "<img src=x onerror=alert(1)>"]);
  await expect(sources.first()).toHaveAttribute("href", "https://a.example/wooden-fish");
  await found.getByText("What the model read").click();
  const printed = await stack.cli("search", "wooden", "fish");
  await expect(found.locator(".output")).toHaveJSProperty("textContent", printed.trimEnd());

  await doubtful.getByText("Bing · off topic").click();
  await expect(doubtful).toContainText("The model was told to doubt them.");
  await expect(page.locator(".card img")).toHaveCount(0);
});

test("a page card shows the final address and the exact text, or the refusal", async ({ page, start, site }) => {
  const fetch = (url: string) => ({ calls: [{ tool: "web_fetch", args: { url } }] });
  // The same server, by a name that is not among the exceptions.
  const refused = site.url.replace("127.0.0.1", "localhost");
  const stack = await start({
    config: site.config,
    script: [fetch(`${site.url}/old`), fetch(refused), { text: "Read." }],
  });
  await openSession(page, stack);
  await say(page, "read it");
  const [read, failed] = [calls(page).nth(0), calls(page).nth(1)];

  await read.getByText("300 characters").click();
  await expect(read.getByRole("link", { name: `${site.url}/guide` })).toBeVisible();
  for (const text of ["Guide <img src=x", `Redirected from ${site.url}/old`, "characters 0 to 300 of", "truncated"])
    await expect(read).toContainText(text);
  const printed = await stack.cli("fetch", `${site.url}/old`);
  await expect(read.locator(".output")).toHaveJSProperty("textContent", printed.trimEnd());
  await expect(page.locator(".card img")).toHaveCount(0);

  await expect(failed.locator(".output")).toContainText("localhost is a local name");
  await expect(failed.locator("a[target]")).toHaveCount(0);
});
