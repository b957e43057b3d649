import { format, lazy, type Call, type Card, type Feature } from "../../kit";
import { answerOf, engineName, pageOf } from "./data";
import { t } from "./messages";

/** A slow call has no output to watch, so slowness is no reason to open. */
const opens = (call: Call) => call.byUser || call.result?.outcome === "failed" || call.result?.outcome === "unknown";

const search: Card = {
  opens,
  summary(call) {
    const answer = answerOf(call);
    if (!answer?.engine) return "";
    return `${engineName(answer.engine)} · ${answer.kind === "results" ? t.results(answer.results.length) : t.kinds[answer.kind]}`;
  },
  view: lazy(async () => (await import("./SearchCard")).SearchCard),
};

const page: Card = {
  opens,
  summary(call) {
    const fetched = pageOf(call);
    if (!fetched?.status || fetched.code) return "";
    if (fetched.status >= 300) return `HTTP ${fetched.status}`;
    const read = (fetched.next_offset ?? fetched.chars) - fetched.offset;
    return read > 0 ? t.characters(format.compact(read)) : (fetched.content_type ?? "");
  },
  view: lazy(async () => (await import("./PageCard")).PageCard),
};

export default { cards: { web_search: search, bing_search: search, web_fetch: page } } satisfies Feature;
