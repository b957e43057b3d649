// Prints each turn's end, and misses none when the stream breaks. Run `eval "$(muyu env)"` first.
import process from "node:process";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";

const { MUYU_URL, MUYU_TOKEN } = process.env;
let cursor = Number(process.argv[2] ?? 0);
for (;;) {
  try {
    const response = await fetch(`${MUYU_URL}/api/events?type=turn.finished&after=${cursor}`, {
      headers: { Authorization: `Bearer ${MUYU_TOKEN}` },
    });
    if (!response.ok || !response.body) {
      console.error(await response.text());
      process.exit(1);
    }
    for await (const line of createInterface({ input: Readable.fromWeb(response.body) })) {
      if (!line.startsWith("data: ")) continue;
      const event = JSON.parse(line.slice(6));
      cursor = event.seq;
      console.log(cursor, event.type);
    }
  } catch {
    await setTimeout(500);
  }
}
