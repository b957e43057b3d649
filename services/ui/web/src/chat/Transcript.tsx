import { signal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { route } from "../app/route";
import { findCall } from "../stack/conversation";
import type { LogEvent } from "../stack/log";
import type { Row } from "../stack/row";
import type { Session } from "../stack/session";
import { t } from "../text/messages";
import { Icon } from "../ui/Icon";
import { Boundary } from "../ui/lazy";
import { Elapsed } from "./Elapsed";
import { RowView } from "./rows";
import { useWindow } from "./window";

/** Counts the messages sent from this tab. Sending one brings the end into view. */
export const sent = signal(0);

/** The id of the row that shows an event, which may be an inherited one. */
function rowOfEvent(session: Session, id: string | null): string | undefined {
  if (!id) return;
  const past = (event: LogEvent) =>
    event.type === "history.inherited" ? ((event.body?.events ?? []) as LogEvent[]) : event;
  const event = session.events
    .peek()
    .flatMap(past)
    .find((e) => e.id === id);
  const { message, call } = { ...(event?.data as { message?: string; call?: string }) };
  const first = event?.type === "model.replied" ? event.body?.calls?.[0]?.call : undefined;
  return [message, call, id, first].find((row) => session.conversation.peek().index.has(row ?? ""));
}

export function Transcript({ session }: { session: Session }) {
  const { rows, index, turn } = session.conversation.value;
  const view = useWindow(rows.length);
  const last = view.to === rows.length;
  // The draft has the id of the reply that replaces it, so an open fold and a selection carry over.
  const draft = last && turn && !turn.stopping && !turn.compacting ? session.draft.value : undefined;
  const { query } = route.value;
  const linked = useMemo(() => query.get("call") ?? rowOfEvent(session, query.get("event")), [query]);
  useLayoutEffect(view.toEnd, [sent.value]);
  useLayoutEffect(() => {
    const place = index.get(linked ?? "");
    if (place !== undefined) view.toRow(place);
  }, [linked]);

  return (
    <div class="transcript">
      <section
        ref={view.box}
        class="transcript-scroll"
        aria-label={t.conversation}
        tabIndex={0}
        data-following={view.following}
        onScroll={view.onScroll}
      >
        <div class="rows">
          {view.from > 0 && (
            <button class="button quiet" onClick={view.earlier}>
              {t.earlier}
            </button>
          )}
          {rows
            .slice(view.from, view.to)
            .concat(draft ?? [])
            .map((row, i) => (
              <Placed key={row.id} row={row} place={view.from + i} session={session} linked={row.id === linked} />
            ))}
          {last && !draft && <Wait session={session} />}
        </div>
      </section>
      {!view.following && (
        <button class="button transcript-latest" onClick={view.toEnd}>
          <Icon name="down" />
          {t.latest}
        </button>
      )}
    </div>
  );
}

function Placed({ place, ...props }: { row: Row; place: number; session: Session; linked: boolean }) {
  return useMemo(
    () => (
      <div class="row" data-place={place} data-linked={props.linked}>
        <Boundary>
          <RowView {...props} />
        </Boundary>
      </div>
    ),
    [place, props.row, props.linked],
  );
}

/** Says what a turn is waiting for, when no row does. */
function Wait({ session }: { session: Session }) {
  const c = session.conversation.value;
  const explained = c.retry !== undefined || c.open.some((id) => !findCall(c, id)?.byUser);
  if (!c.turn || c.hold === "paused" || (explained && !c.turn.stopping)) return null;
  return (
    <p class="line">
      <span class="spinner" />
      {c.turn.stopping ? t.stopping : c.turn.compacting ? t.compacting : t.waitingForModel}
      <Elapsed since={session.events.value.at(-1)?.time ?? c.turn.started} />
    </p>
  );
}
