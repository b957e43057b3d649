// The pure parts, with no browser. With FUZZ_SECONDS, each property gets new inputs for that long.

import assert from "node:assert/strict";
import { test } from "@playwright/test";
import fc from "fast-check";
import type { Token } from "marked";
import { linesOf } from "../src/features/changes/lines";
import { emptyConversation, findCall } from "../src/stack/conversation";
import { apply } from "../src/stack/fold/apply";
import type { LogEvent } from "../src/stack/log";
import { readEvents, type Batch } from "../src/stack/sse";
import { readBlocks } from "../src/ui/blocks";
import { plain } from "../src/ui/plain";

const fuzzMS = 1000 * Number(process.env.FUZZ_SECONDS ?? 0);
fc.configureGlobal(fuzzMS ? { numRuns: Infinity } : { seed: 1, numRuns: 200 });
if (fuzzMS) {
  test.describe.configure({ timeout: 0 });
  fc.installGlobalPlugin(fc.interruptAfterTimeLimit(fuzzMS));
}

test("a stream gives the same events wherever the network cuts it", async () => {
  const frames = fc.array(
    fc.record({ live: fc.boolean(), text: fc.string({ unit: "binary" }) }, { noNullPrototype: true }),
  );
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
      assert.deepEqual(
        batches.flatMap((batch) => batch.events),
        sent.filter((f) => !f.live),
      );
      assert.deepEqual(
        batches.flatMap((batch) => batch.deltas),
        sent.filter((f) => f.live),
      );
    }),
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
    "**注意：**",
    "\r\n",
    "\t",
    "===",
    "~~~",
    "<div>",
    "<!--",
    "-->",
    "[a]: b",
  );
  const outline = (blocks: Token[]) => blocks.filter((b) => b.type !== "space").map((b) => [b.type, b.raw.trim()]);
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40, size: "max" }), (pieces) => {
      let [text, blocks] = ["", [] as Token[]];
      for (const next of pieces) blocks = readBlocks((text += next), blocks);
      assert.deepEqual(outline(blocks), outline(readBlocks(text)));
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
    ...([
      "compaction.started",
      "checkpoint.recorded",
      "session.paused",
      "session.resumed",
      "subagent.started",
    ] as const),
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
      assert.deepEqual(shown.sort(), messages.filter((id) => !dropped.has(id)).sort());
      assert.deepEqual(
        calls.map((id) => findCall(c, id)?.step),
        calls.map((_, i) => i + 1),
      );
      assert.deepEqual(
        c.open,
        calls.filter((id) => !findCall(c, id)?.result),
      );
      assert.deepEqual(
        c.rows.map((row) => c.index.get(row.id)),
        [...c.rows.keys()],
      );
    }),
  );
});

test("a terminal's escapes go, and its text stays", () => {
  const text = fc.string({ unit: "binary" }).map((any) => any.replace(/\p{Cc}/gu, "\n"));
  const escape = fc.oneof(
    fc.array(fc.nat(255)).map((codes) => `\x1b[${codes.join(";")}m`),
    text.map((title) => `\x1b]0;${title.replaceAll("\n", "")}\x07`),
    fc.constantFrom("\x1b[?25l", "\x1b[2K", "\x1b(B", "\x1b7", "\x1b]8;;https://example.com\x1b\\", "\x07", "\0"),
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(text, escape)), fc.constantFrom("\n", "\r\n"), (pieces, newline) => {
      const written = pieces.flat().join("").replaceAll("\n", newline);
      assert.equal(
        plain(written),
        pieces
          .map(([kept]) => kept)
          .join("")
          .trimEnd(),
      );
    }),
  );
});

test("no control character of any output reaches the page", () => {
  const unit = fc.oneof(
    fc.constantFrom("\x1b", "[", "]", "\r", "\n", "\x07", "\\"),
    fc.string({ unit: "binary-ascii", maxLength: 2 }),
  );
  fc.assert(fc.property(fc.string({ unit, size: "medium" }), (output) => !/(?![\n\t])\p{Cc}/u.test(plain(output))));
});

test("each line of a diff has its number in its file", () => {
  const line = fc.record({
    sign: fc.constantFrom(" ", "+", "-"),
    text: fc.string({ unit: fc.constantFrom("a", "木", "@@", " -1 +2 ", "+", "-", "\\") }),
  });
  const hunks = fc.array(fc.record({ skipped: fc.nat(20), lines: fc.array(line, { minLength: 1 }) }));
  fc.assert(
    fc.property(hunks, fc.constantFrom("\n", "\r\n"), (hunks, newline) => {
      const [before, after] = [[] as string[], [] as string[]];
      let patch = "";
      for (const { skipped, lines } of hunks) {
        for (const file of [before, after]) file.push(...Array<string>(skipped).fill("unchanged"));
        const range = (file: string[], other: string) => {
          const own = lines.filter(({ sign }) => sign !== other).map(({ text }) => text);
          const start = file.length + (own.length ? 1 : 0);
          file.push(...own);
          return own.length === 1 ? start : `${start},${own.length}`;
        };
        patch += `@@ -${range(before, "+")} +${range(after, "-")} @@\n`;
        patch += lines.map(({ sign, text }) => sign + text + newline).join("");
      }
      const shown = linesOf(patch, [...patch.split("\n").keys()]).filter(({ kind }) => kind !== "gap");
      const added = shown.filter(({ kind }) => kind === "added");
      assert.deepEqual(
        shown.map(({ text }) => text),
        hunks.flatMap(({ lines }) => lines.map(({ text }) => text)),
      );
      assert.deepEqual(
        added.map(({ step }) => step),
        [...added.keys()],
      );
      for (const { kind, number = 0, text } of shown)
        assert.equal((kind === "removed" ? before : after)[number - 1], text);
    }),
  );
});
