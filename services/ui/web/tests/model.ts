import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { test as base, expect } from "./fixture";

/** A request to the model, which the test answers at its own pace. */
class Exchange {
  constructor(
    readonly model: string,
    readonly messages: { role: string; content: string }[],
    private readonly response: ServerResponse,
  ) {}

  /** The text of the last message. */
  get prompt() {
    return this.messages.at(-1)?.content;
  }

  write(delta: { content?: string; reasoning_content?: string }) {
    this.chunk({ choices: [{ delta }] });
  }

  finish(content = "") {
    const usage = { prompt_tokens: 2000, completion_tokens: 100, prompt_cache_hit_tokens: 1500 };
    this.chunk({ choices: [{ delta: { content }, finish_reason: "stop" }], usage });
    this.response.end("data: [DONE]\n\n");
  }

  call({ tool: name, args }: { tool: string; args: object }) {
    const call = { index: 0, id: "call", type: "function", function: { name, arguments: JSON.stringify(args) } };
    this.chunk({ choices: [{ delta: { tool_calls: [call] }, finish_reason: "tool_calls" }] });
    this.response.end("data: [DONE]\n\n");
  }

  fail(status: number, message: string, headers: Record<string, string> = {}) {
    this.response.writeHead(status, headers).end(JSON.stringify({ error: { message } }));
  }

  private chunk(chunk: object) {
    if (!this.response.headersSent) this.response.writeHead(200, { "Content-Type": "text/event-stream" });
    this.response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  }
}

interface Model {
  /** The variables that point a stack at it. */
  env: Record<string, string>;
  /** Waits for the next request. */
  next: () => Promise<Exchange>;
}

/** Adds a stand-in for an OpenAI-compatible server, for tests that need to hold, fail or pace a reply. */
export const test = base.extend<{ model: Model }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  model: async ({}, use) => {
    const waiting: Exchange[] = [];
    const server = createServer((request, response) => {
      void json(request).then((body) => {
        const { model, messages } = body as Exchange;
        waiting.push(new Exchange(model, messages, response));
      });
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use({
      env: { MUYU_BASE_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, MUYU_MODEL: "stand-in" },
      async next() {
        await expect.poll(() => waiting.length, { intervals: [20] }).toBeGreaterThan(0);
        return waiting.shift() as Exchange;
      },
    });
    server.closeAllConnections();
    server.close();
  },
});
