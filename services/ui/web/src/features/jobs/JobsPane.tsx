import { useState } from "preact/hooks";
import { attempt, call, composing, format, Icon, Output, sessionLink, useNow } from "../../kit";
import type { PaneProps, Session } from "../../kit";
import { jobsOf, type Job } from "./list";
import { t } from "./messages";
import "./jobs.css";

const atOnce = 30;

interface JobProps {
  session: Session;
  job: Job;
}

export function JobsPane({ session }: PaneProps) {
  const [limit, setLimit] = useState(atOnce);
  const jobs = jobsOf(session);
  return (
    <div class="jobs">
      {jobs.length === 0 && <p class="empty">{t.none}</p>}
      {jobs.slice(0, limit).map((job) => (
        <Entry key={job.started.seq} session={session} job={job} />
      ))}
      {jobs.length > limit && (
        <button class="button quiet" onClick={() => setLimit(limit + atOnce)}>
          {t.older(jobs.length - limit)}
        </button>
      )}
    </div>
  );
}

/** A job that is running when it is first drawn is open, and stays so when it ends. */
function Entry({ session, job }: JobProps) {
  const { started, finished } = job;
  const [open, setOpen] = useState(!finished);
  return (
    <details class="jobs-entry" open={open} onToggle={(e) => setOpen(e.currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        <code>{format.visible(started.body?.command ?? "")}</code>
        <State job={job} />
      </summary>
      {open && (
        <>
          <p class="jobs-facts muted">
            <a href={sessionLink(session.id, { call: started.data.call, pane: "jobs" })} title={t.showCall}>
              {started.data.job}
            </a>
            <span>{t[started.data.origin]}</span>
            {finished ? (
              <span>{format.duration(Date.parse(finished.time) - Date.parse(started.time))}</span>
            ) : (
              <Age since={started.time} />
            )}
          </p>
          <Tail session={session} job={job} />
          {!finished && <Controls session={session} job={job} />}
        </>
      )}
    </details>
  );
}

function State({ job: { finished } }: { job: Job }) {
  if (!finished) return <span class="ok">{t.running}</span>;
  const { outcome, exit } = finished.data;
  const bad = !!exit || outcome === "timeout" || outcome === "lost";
  return <span class={bad ? "bad" : "muted"}>{exit === undefined ? t[outcome] : t.exit(exit)}</span>;
}

function Age({ since }: { since: string }) {
  const seconds = Math.round((useNow() - Date.parse(since)) / 1000);
  return <span>{format.duration(1000 * Math.max(1, seconds))}</span>;
}

function Tail({ session, job: { started, finished } }: JobProps) {
  const text = finished ? finished.body?.output : session.output(started.data.job).value;
  return text ? <Output text={text} follow /> : <p class="muted">{t.noOutput}</p>;
}

function Controls({ session, job: { started } }: JobProps) {
  const [line, setLine] = useState("");
  async function act(action: "write" | "kill", input?: string) {
    const args = { session_id: started.data.job, action, input };
    const result = await call("tool.run", { tool: "job", session: session.id, args });
    if (result.outcome !== "ok") throw new Error(result.output);
  }
  async function sendLine() {
    setLine("");
    try {
      await act("write", `${line}\n`);
    } catch (error) {
      setLine((typed) => typed || line);
      throw error;
    }
  }
  return (
    <div class="jobs-controls">
      {started.data.input && (
        <>
          <input
            class="input"
            aria-label={t.input}
            placeholder={t.input}
            autocomplete="off"
            value={line}
            onInput={(e) => setLine(e.currentTarget.value)}
            onKeyDown={(e) => {
              if (e.key === "Enter" && !composing(e)) attempt(sendLine());
            }}
          />
          {started.data.tty && (
            <button class="button" title={t.interrupt} onClick={() => attempt(act("write", "\x03"))}>
              Ctrl-C
            </button>
          )}
          <button class="button" title={t.endInput} onClick={() => attempt(act("write", "\x04"))}>
            Ctrl-D
          </button>
        </>
      )}
      <button class="button jobs-kill" onClick={() => attempt(act("kill"))}>
        <Icon name="stop" />
        {t.kill}
      </button>
    </div>
  );
}
