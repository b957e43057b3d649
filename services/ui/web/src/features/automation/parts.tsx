import type { ComponentChildren } from "preact";
import type { Run } from "../../api.gen";
import { Dialog, Form, IconButton, language, sessionLink, showPopup, type PopupProps } from "../../kit";
import { t } from "./messages";

interface EntryProps {
  name: string;
  trigger: string;
  state: ComponentChildren;
  actions: ComponentChildren;
  children: ComponentChildren;
}

/** One schedule, rule or subscriber. */
export function Entry({ name, trigger, state, actions, children }: EntryProps) {
  return (
    <article class="automation-entry" aria-label={name}>
      <header>
        <h3>{name}</h3>
        <code class="muted">{trigger}</code>
        {state}
        <div class="automation-actions">{actions}</div>
      </header>
      <dl>{children}</dl>
    </article>
  );
}

export function Fact({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </>
  );
}

/** A moment by the browser's clock, whose zone is named if `zoned`. */
export function Moment({ time, zoned }: { time: string; zoned?: boolean }) {
  const date = new Date(time);
  const text = date.toLocaleString(language.value, {
    year: date.getFullYear() === new Date().getFullYear() ? undefined : "numeric",
    month: "short",
    day: "numeric",
    weekday: "short",
    hour: "2-digit",
    minute: "2-digit",
    timeZoneName: zoned ? "short" : undefined,
    hourCycle: "h23",
  });
  return (
    <time dateTime={time} title={time}>
      {text}
    </time>
  );
}

export function Runs({ runs }: { runs?: Run[] }) {
  return (
    <Fact label={t.past}>
      {!runs && <span class="muted">{t.noRuns}</span>}
      <ul class="automation-runs">
        {runs?.map((run) => (
          <li key={run.seq}>
            {run.session ? (
              <a href={sessionLink(run.session, { call: run.call })}>
                <Moment time={run.started} />
              </a>
            ) : (
              <Moment time={run.started} />
            )}
            <Outcome run={run} />
            {!!run.skipped && <span class="muted">{t.skipped(run.skipped)}</span>}
          </li>
        ))}
      </ul>
    </Fact>
  );
}

function Outcome({ run: { outcome, status = "running", code, exit, error } }: { run: Run }) {
  if (!outcome) return <span class={status === "running" ? "pulse" : "warn"}>{t.statuses[status]}</span>;
  const why = error ?? (exit ? t.exit(exit) : code && (t.reasons[code] ?? code));
  return (
    <span class={{ done: "ok", interrupted: "warn", failed: "bad" }[outcome]}>
      {t.outcomes[outcome]}
      {why && ` · ${why}`}
    </span>
  );
}

interface Removal {
  name: string;
  effect: string;
  remove: () => Promise<unknown>;
}

export function Remove(props: Removal) {
  return <IconButton icon="trash" label={t.remove} onClick={() => showPopup(RemoveDialog, props)} />;
}

function RemoveDialog({ name, effect, remove, onClose }: Removal & PopupProps) {
  return (
    <Dialog title={t.removing(name)} onClose={onClose}>
      <Form action={t.remove} onSubmit={remove} onClose={onClose}>
        <p>{effect}</p>
      </Form>
    </Dialog>
  );
}
