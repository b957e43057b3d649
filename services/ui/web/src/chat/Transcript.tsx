import { signal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { route } from "../app/route";
import type { Row } from "../stack/conversation";
import type { Session } from "../stack/session";
import { t } from "../text/messages";
import { Icon } from "../ui/Icon";
import { RowView, Tail } from "./rows";
import { useWindow } from "./window";

/** Counts the messages sent from this tab. Sending one brings the end into view. */
export const sent = signal(0);

export function Transcript({ session }: { session: Session }) {
  const { rows, index } = session.conversation.value;
  const view = useWindow(rows.length);
  const linked = route.value.query.get("call");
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
          {rows.slice(view.from, view.to).map((row, i) => (
            <Placed key={row.id} row={row} place={view.from + i} session={session} linked={row.id === linked} />
          ))}
          {view.to === rows.length && <Tail session={session} />}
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
      <div class="row" data-place={place} data-kind={props.row.kind}>
        <RowView {...props} />
      </div>
    ),
    [props.row, props.linked],
  );
}
