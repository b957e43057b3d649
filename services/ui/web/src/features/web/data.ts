import type { Call } from "../../kit";

// The `data` of the web tools, as services/tools/search and services/tools/fetch give it.

export type Kind =
  "results" | "empty" | "off_topic" | "blocked" | "unknown_layout" | "unreachable" | "http_error" | "search_failed";

export interface Attempt {
  engine: string;
  kind: Kind;
  detail?: string;
  skipped?: boolean;
  rest_s?: number;
}

export interface Answer {
  kind: Kind;
  engine?: string;
  results: { title: string; url: string; snippet: string }[];
  cached?: boolean;
  attempts: Attempt[];
}

export interface Fetched {
  url: string;
  final_url: string;
  status?: number;
  content_type?: string;
  title?: string;
  bytes: number;
  chars: number;
  offset: number;
  next_offset?: number;
  truncated: boolean;
  proxied?: boolean;
  code?: string;
}

/** Each is undefined while the call runs, and if it ended before the tool had anything to say. */
export const answerOf = (call: Call) => (call.result?.data ?? undefined) as Answer | undefined;
export const pageOf = (call: Call) => (call.result?.data ?? undefined) as Fetched | undefined;

const engines: Record<string, string> = {
  duckduckgo: "DuckDuckGo",
  duckduckgo_lite: "DuckDuckGo Lite",
  bing: "Bing",
  mojeek: "Mojeek",
  searxng: "SearXNG",
};

export const engineName = (engine: string) => engines[engine] ?? engine;
