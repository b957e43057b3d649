import type { Delta } from "../live.gen";
import type { LogEvent } from "./log";

/** What came in one piece from the network. */
export interface Batch {
  events: LogEvent[];
  deltas: Delta[];
}

/** Reads /api/events to its end. EventSource would do, if it could send a header. */
export async function readEvents(response: Response, take: (batch: Batch) => void): Promise<void> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let [unfinished, live] = ["", false];
  for (let read = await reader?.read(); read?.done === false; read = await reader?.read()) {
    const lines = read.value.split("\n");
    lines[0] = unfinished + (lines[0] ?? "");
    unfinished = lines.pop() ?? "";
    const batch: Batch = { events: [], deltas: [] };
    for (const line of lines) {
      if (line === "" || line.startsWith("event:")) live = line.endsWith("live");
      else if (line.startsWith("data:") && live) batch.deltas.push(JSON.parse(line.slice(5)) as Delta);
      else if (line.startsWith("data:")) batch.events.push(JSON.parse(line.slice(5)) as LogEvent);
    }
    if (batch.events.length || batch.deltas.length) take(batch);
  }
}
