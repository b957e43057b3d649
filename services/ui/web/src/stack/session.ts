import { batch, computed, effect, signal, untracked, type ReadonlySignal, type Signal } from "@preact/signals";
import type { Delta } from "../live.gen";
import { send } from "./call";
import { emptyConversation, findCall } from "./conversation";
import { apply } from "./fold/apply";
import { ApiError, sleep } from "./http";
import type { EventOf, LogEvent } from "./log";
import type { Reply } from "./row";
import { readEvents } from "./sse";
import { onBatch, online, replayLive } from "./stream";

/** How much of the end of a running command's output is kept. */
const outputKept = 32_000;

export interface Pending {
  session: Session;
  request: EventOf<"approval.requested">;
}

/** A session that is open in this tab. A component that reads one of its signals follows it. */
export class Session {
  /** All its events, in order. */
  readonly events = signal<readonly LogEvent[]>([]);
  readonly conversation = signal(emptyConversation());
  /** The reply that the model is writing now. */
  readonly draft = signal<Reply | undefined>(undefined);
  /** True once the history has been read, or why it cannot be. */
  readonly loaded = signal<boolean | Error>(false);
  /** Those that are at work. */
  readonly subagents = signal<Session[]>([]);
  /** Its own and its subagents', the oldest first. */
  readonly approvals: ReadonlySignal<Pending[]> = computed(() =>
    [
      ...this.conversation.value.approvals.map((request) => ({ session: this, request })),
      ...this.subagents.value.flatMap((subagent) => subagent.approvals.value),
    ].sort((a, b) => a.request.seq - b.request.seq),
  );

  private readonly followed = new Map<Session, () => void>();
  private readonly outputs = new Map<string, Signal<string>>();
  /** Streams and turns that are over. Deltas and events travel apart, so either can overtake the other. */
  private readonly ended = new Set<string>();

  constructor(readonly id: string) {}

  /** The end of the live output of a running call or job. */
  output(stream: string): ReadonlySignal<string> {
    return this.outputOf(stream);
  }

  /** Reads the history and follows the stream, until the function that it returns is called. */
  follow(): () => void {
    const early: LogEvent[] = [];
    const stopListening = onBatch(({ events, deltas }) => {
      const mine = events.filter((event) => event.session === this.id);
      if (this.loaded.peek() === true) this.fold(mine);
      else for (const event of mine) early.push(event);
      for (const delta of deltas) if (delta.session === this.id) this.extend(delta);
    });
    const stopLoading = effect(() => {
      if (!online.value || this.loaded.peek() === true) return;
      const abort = new AbortController();
      untracked(() => void this.load(early, abort.signal));
      return () => abort.abort();
    });
    return () => {
      stopListening();
      stopLoading();
      this.followSubagents([]);
    };
  }

  private async load(early: LogEvent[], signal: AbortSignal): Promise<void> {
    try {
      const pieces: LogEvent[][] = [];
      const response = await send(`/api/events?follow=false&session=${encodeURIComponent(this.id)}`, { signal });
      await readEvents(response, ({ events }) => pieces.push(events));
      batch(() => {
        this.fold(pieces.flat());
        this.fold(early.splice(0));
        this.loaded.value = true;
      });
      replayLive(this.id);
    } catch (error) {
      if (error instanceof ApiError && !error.passing) {
        this.loaded.value = error;
        return;
      }
      await sleep(500);
      if (!signal.aborted) return this.load(early, signal);
    }
  }

  /** The history and the stream overlap, so an event that is already here is dropped. */
  private fold(events: LogEvent[]) {
    const last = this.events.peek().at(-1)?.seq ?? 0;
    const fresh = events.filter((event) => event.seq > last);
    if (!fresh.length) return;
    let conversation = { ...this.conversation.peek() };
    for (const event of fresh) {
      conversation = apply(conversation, event);
      this.endStreams(event);
    }
    this.events.value = this.events.peek().concat(fresh);
    this.conversation.value = conversation;
    this.followSubagents(conversation.open.flatMap((id) => findCall(conversation, id)?.subagent ?? []));
  }

  private followSubagents(ids: string[]) {
    const known = [...this.followed.keys()];
    const wanted = ids.map((id) => known.find((subagent) => subagent.id === id) ?? new Session(id));
    for (const subagent of wanted) if (!known.includes(subagent)) this.followed.set(subagent, subagent.follow());
    for (const [subagent, stop] of this.followed) {
      if (wanted.includes(subagent)) continue;
      stop();
      this.followed.delete(subagent);
    }
    this.subagents.value = wanted;
  }

  private endStreams(event: LogEvent) {
    if (event.type === "model.replied" || event.type === "model.failed") this.ended.add(event.id);
    if (event.type === "tool.finished") {
      this.ended.add(event.data.call);
      this.outputs.delete(event.data.call);
    }
    if (event.type === "turn.finished") this.ended.add(event.data.turn);
    const draft = this.draft.peek();
    if (draft && (event.type === "session.paused" || this.replyEnded(draft.id))) this.draft.value = undefined;
  }

  /** An interrupted reply has no event of its own, but its id is its turn's and a number. */
  private replyEnded(id: string): boolean {
    return this.ended.has(id) || this.ended.has(id.slice(0, id.lastIndexOf(".")));
  }

  private extend({ stream, kind, text, reset }: Delta) {
    if (kind === "output" ? this.ended.has(stream) : this.replyEnded(stream)) return;
    if (kind === "output") {
      const output = this.outputOf(stream);
      output.value = ((reset ? "" : output.peek()) + text).slice(-outputKept);
      return;
    }
    const last = this.draft.peek();
    const draft: Reply =
      last?.id === stream ? last : { kind: "reply", id: stream, text: "", reasoning: "", thinkMS: 0, writing: true };
    this.draft.value = { ...draft, [kind]: (reset ? "" : draft[kind]) + text };
  }

  private outputOf(stream: string): Signal<string> {
    const output = this.outputs.get(stream) ?? signal("");
    this.outputs.set(stream, output);
    return output;
  }
}
