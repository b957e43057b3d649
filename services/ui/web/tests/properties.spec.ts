// The pure parts, with no browser.

import { expect, test } from "@playwright/test";
import fc from "fast-check";
import type { Token } from "marked";
import { emptyConversation, findCall } from "../src/stack/conversation";
import { apply } from "../src/stack/fold/apply";
import type { LogEvent } from "../src/stack/log";
import { readEvents, type Batch } from "../src/stack/sse";
import { readBlocks } from "../src/ui/blocks";

fc.configureGlobal({ seed: 1, numRuns: 300 });

test("a stream gives the same events wherever the network cuts it", async () => {
  const frames = fc.array(fc.record({ live: fc.boolean(), text: fc.string({ unit: "binary" }) }));
  await fc.assert(
    fc.asyncProperty(frames, fc.integer({ min: 1, max: 60 }), async (sent, size) => {
      const source = sent.map(
        (f) => `${f.live ? "event: live" : "id: 1"}\ndata: ${JSON.stringify(f)}\n\n: keep-alive\n\n`,
      );
      const bytes = new TextEncoder().encode(`${source.join("")}data: {"cut":`);
      const body = new ReadableStream({
        start(stream) {
          for (let at = 0; at < bytes.length; at += size) stream.enqueue(bytes.slice(at, at + size));
          stream.close();
        },
      });
      const batches: Batch[] = [];
      await readEvents(new Response(body), (batch) => batches.push(batch));
      expect(batches.flatMap((batch) => batch.events)).toEqual(sent.filter((f) => !f.live));
      expect(batches.flatMap((batch) => batch.deltas)).toEqual(sent.filter((f) => f.live));
    }),
    { numRuns: 60 },
  );
});

test("Markdown read as it grows has the blocks of the whole", () => {
  const piece = fc.constantFrom(
    "word",
    "\n",
    "\n\n",
    "\n\n",
    "- item",
    "1. item",
    "  ",
    "```",
    "# title",
    "> ",
    "---",
    "|a|b|\n|-|-|",
    "**",
  );
  const outline = (blocks: Token[]) => blocks.filter((b) => b.type !== "space").map((b) => [b.type, b.raw.trim()]);
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40, size: "max" }), (pieces) => {
      let [text, blocks] = ["", [] as Token[]];
      for (const next of pieces) blocks = readBlocks((text += next), blocks);
      expect(outline(blocks)).toEqual(outline(readBlocks(text)));
    }),
  );
});

test("whatever the order of events, with or without bodies, no message or call is lost or doubled", () => {
  const types = fc.constantFrom<LogEvent["type"]>(
    ...([
      "message.queued",
      "message.edited",
      "message.deleted",
      "message.steered",
      "message.delivered",
      "queue.reordered",
    ] as const),
    ...(["turn.started", "turn.interrupted", "turn.finished", "model.replied", "model.failed"] as const),
    ...(["tool.requested", "tool.started", "tool.finished", "approval.requested", "approval.answered"] as const),
  );
  const steps = fc.array(fc.record({ type: types, about: fc.nat(), erased: fc.boolean() }), {
    maxLength: 80,
    size: "max",
  });
  fc.assert(
    fc.property(steps, (taken) => {
      const c = emptyConversation();
      const [messages, calls, dropped] = [[] as string[], [] as string[], new Set<string>()];
      for (const [seq, { type, about, erased }] of taken.entries()) {
        const pick = (ids: string[], adds: boolean, id: string) =>
          (adds ? ids[ids.push(id) - 1] : ids[about % ids.length]) ?? "none";
        const message = pick(messages, type === "message.queued", `m${seq}`);
        const call = pick(calls, type === "tool.requested", `c${seq}`);
        if (type === "message.deleted" && !c.index.has(message)) dropped.add(message);
        const data = {
          message,
          turn: `t${seq}`,
          call,
          order: [message, message],
          retry_ms: about % 2,
          usage: { prompt: 1, cached: 0, completion: 1 },
        };
        apply(c, { seq, id: `e${seq}`, time: "", type, data, body: erased ? undefined : { text: "text" } } as LogEvent);
      }
      const shown = [...c.queue, ...c.rows].filter((row) => row.kind === "message").map((row) => row.id);
      expect(shown.sort()).toEqual(messages.filter((id) => !dropped.has(id)).sort());
      expect(calls.map((id) => findCall(c, id)?.step)).toEqual(calls.map((_, i) => i + 1));
      expect(c.open).toEqual(calls.filter((id) => !findCall(c, id)?.result));
      expect(c.rows.map((row) => c.index.get(row.id))).toEqual([...c.rows.keys()]);
    }),
  );
});
