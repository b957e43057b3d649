import { test as base, expect, type Page } from "@playwright/test";
import type { Mode } from "../src/event.gen";
import { Stack, type Setup } from "./stack";

export { expect };

interface Fixtures {
  /** Starts a stack and signs `page` in to it, on the start page. */
  start: (setup?: Setup) => Promise<Stack>;
}

/** A test also fails if any of its pages throws, logs an error or breaks the content security policy. */
export const test = base.extend<Fixtures>({
  start: async ({ page, context }, use, info) => {
    const stacks: Stack[] = [];
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(String(error.error().stack)));
    context.on("console", (message) => {
      // The browser itself logs each request that fails, which some tests are about.
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
        faults.push(message.text());
    });
    await use(async (setup = {}) => {
      const stack = new Stack(setup);
      stacks.push(stack);
      await stack.up();
      // Otherwise a run at night would have the fish's reminder on every page.
      await stack.call("fish.configure", { nightGuard: false });
      await page.goto((await stack.call("signin.create", {})).url);
      await expect(page.locator(".app")).toBeVisible();
      return stack;
    });
    for (const stack of stacks) {
      await stack.remove();
      if (info.status !== info.expectedStatus) await info.attach("stack", { body: stack.log });
    }
    expect(faults).toEqual([]);
  },
});

/** Starts a session and shows it, with a pane open if one is named. Gives its id. */
export async function openSession(page: Page, stack: Stack, { mode, pane }: { mode?: Mode; pane?: string } = {}) {
  const session = await stack.session(mode);
  await page.goto(`${stack.url}/#/session/${session}${pane ? `?pane=${pane}` : ""}`);
  await expect(page.locator(`.entry[aria-current][href*="${session}"]`)).toBeAttached();
  await expect(page.locator(".dock")).toBeVisible();
  return session;
}

export const composer = (page: Page) => page.locator(".composer textarea");

/** Types a message or a `!command`, and sends it. */
export async function say(page: Page, text: string, key = "Enter") {
  await expect(page.locator("dialog[open]")).toHaveCount(0);
  await composer(page).fill(text);
  await composer(page).press(key);
}

/** The lines of the tool calls in the conversation, each with its card. */
export const calls = (page: Page) => page.locator(".call");

export const shell = (command: string) => ({ tool: "shell", args: { command } });
