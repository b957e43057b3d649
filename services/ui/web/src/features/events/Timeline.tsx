import { format, sessionLink, type LogEvent } from "../../kit";
import { t } from "./messages";

const lanes = ["model", "tools", "you"] as const;

type Lane = (typeof lanes)[number];

interface Turn {
  started: LogEvent;
  end: number;
  spans: { lane: Lane; from: number; to: number }[];
}

const turnsShown = 6;

/** The last turns, with when each waited for the model, for tools and for the user. */
function lastTurns(events: readonly LogEvent[]): Turn[] {
  const starts = events.flatMap((event, i) => (event.type === "turn.started" ? i : []));
  const turns: Turn[] = [];
  const asked = new Map<string, number>();
  let turn: Turn | undefined;
  for (const event of events.slice(starts.at(-turnsShown) ?? 0)) {
    const to = Date.parse(event.time);
    if (event.type === "turn.started") turns.push((turn = { started: event, end: to, spans: [] }));
    if (!turn) continue;
    turn.end = to;
    if (event.type === "model.replied") turn.spans.push({ lane: "model", from: to - event.data.ms, to });
    if (event.type === "tool.finished") turn.spans.push({ lane: "tools", from: to - event.data.ms, to });
    if (event.type === "approval.requested") asked.set(event.data.call, to);
    if (event.type === "approval.answered")
      turn.spans.push({ lane: "you", from: asked.get(event.data.call) ?? to, to });
    if (event.type === "turn.finished") turn = undefined;
  }
  return turns;
}

export function Timeline({ session, events }: { session: string; events: readonly LogEvent[] }) {
  const turns = lastTurns(events);
  if (!turns.length) return null;
  const total = (lane: Lane) =>
    turns.flatMap((turn) => turn.spans).reduce((ms, s) => (s.lane === lane ? ms + s.to - s.from : ms), 0);
  return (
    <section class="events-timeline" aria-label={t.timeline}>
      {turns.map(({ started, end, spans }) => {
        const start = Date.parse(started.time);
        const x = (time: number) => (Math.max(0, time - start) / Math.max(1, end - start)) * 300;
        const outline = (lane: Lane, y: number) =>
          spans
            .map((s) =>
              s.lane === lane ? `M${Math.min(299, x(s.from))} ${y}h${Math.max(1, x(s.to) - x(s.from))}` : "",
            )
            .join("");
        return (
          <a key={started.id} href={sessionLink(session, { event: started.id })}>
            <time>{format.clock(started.time)}</time>
            <svg viewBox="0 0 300 18" preserveAspectRatio="none" aria-hidden="true">
              {lanes.map((lane, i) => (
                <path data-lane={lane} d={outline(lane, 3 + 6 * i)} />
              ))}
            </svg>
            <span>{format.duration(end - start)}</span>
          </a>
        );
      })}
      <p>
        {lanes.map(
          (lane) =>
            total(lane) > 0 && (
              <span data-lane={lane}>
                {t.lanes[lane]} {format.duration(total(lane))}
              </span>
            ),
        )}
      </p>
    </section>
  );
}
