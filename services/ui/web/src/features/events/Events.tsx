import { useMemo, useState } from "preact/hooks";
import { Code, format, Output, type LogEvent, type PaneProps } from "../../kit";
import { Health } from "./Health";
import { t } from "./messages";
import { Timeline } from "./Timeline";
import "./events.css";

const atOnce = 100;

export function Events({ session }: PaneProps) {
  const [filter, setFilter] = useState("");
  const [limit, setLimit] = useState(atOnce);
  const texts = useMemo(() => new WeakMap<LogEvent, string>(), []);
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const matching = session.events.value.filter((event) =>
    words.every((word) => {
      if (!texts.has(event)) texts.set(event, JSON.stringify(event).toLowerCase());
      return texts.get(event)?.includes(word);
    }),
  );
  return (
    <div class="events">
      <Health />
      <Timeline session={session.id} events={session.events.value} />
      <div class="events-filter">
        <input
          class="input"
          type="search"
          aria-label={t.filter}
          placeholder={t.filter}
          onInput={(e) => setFilter(e.currentTarget.value)}
        />
      </div>
      {matching.length === 0 && <p class="empty">{t.none}</p>}
      {matching
        .slice(-limit)
        .reverse()
        .map((event) => (
          <Entry key={event.seq} event={event} />
        ))}
      {matching.length > limit && (
        <button class="button quiet" onClick={() => setLimit(limit + atOnce)}>
          {t.older(matching.length - limit)}
        </button>
      )}
    </div>
  );
}

function Entry({ event }: { event: LogEvent }) {
  const [open, setOpen] = useState(false);
  const facts = event.data as Record<string, unknown>;
  const json = open ? JSON.stringify(event, null, 2) : "";
  return (
    <details onToggle={(e) => setOpen(e.currentTarget.open)}>
      <summary>
        <span class="muted">{event.seq}</span>
        <span>{event.type}</span>
        <span class="muted">
          {[facts.tool, facts.outcome, facts.code].filter((fact) => typeof fact === "string").join(" ")}
        </span>
        <time class="muted" dateTime={event.time}>
          {format.clock(event.time)}
        </time>
      </summary>
      {open && (json.length > 40_000 ? <Output text={json} /> : <Code text={json} language="json" />)}
    </details>
  );
}
