import { signal } from "@preact/signals";
import type { Cast, FishState, Phrase } from "../../api.gen";
import { language, stored, type LogEvent } from "../../kit";

/** The overlay keeps it current, whether or not the fish is shown. */
export const fishState = signal<FishState | undefined>(undefined);

/** What the scroll is open at: a question to be asked, or a cast. */
export const scroll = signal<Cast | "ask" | undefined>(undefined);

/** How far the fish has been dragged from a corner, in pixels. */
export const dragged = stored("fish.dragged", { corner: "", x: 0, y: 0 });

/** Whether the ledger is worth reading again. A call that will be struck for can wait for its batch. */
export function outdatesLedger({ type }: LogEvent): boolean {
  const config = fishState.peek()?.config;
  const batched =
    config?.enabled && config.autoStrike && config.categories["tool-ok"] && config.categories["tool-fail"];
  return /^(fish|oracle|ledger|todo)\.|^turn\.finished/.test(type) || (type === "tool.finished" && !batched);
}

export const say = (phrase: Phrase) => phrase[language.value];
