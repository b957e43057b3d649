import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { sessionLink } from "../app/route";
import type { Ending, Message, Reply, Retry, Row } from "../stack/row";
import type { Session } from "../stack/session";
import { duration } from "../text/format";
import { t } from "../text/messages";
import { CopyButton } from "../ui/CopyButton";
import { Icon, IconButton } from "../ui/Icon";
import { Markdown } from "../ui/Markdown";
import { useNow } from "../ui/now";
import { attempt } from "../ui/toast";
import { CallRow } from "./CallRow";
import { spending } from "./Facts";
import { fork } from "./fork";
import "./rows.css";

export function RowView({ row, session, linked }: { row: Row; session: Session; linked: boolean }) {
  switch (row.kind) {
    case "message":
      return <MessageRow message={row} session={session} />;
    case "reply":
      return <ReplyRow reply={row} session={session} />;
    case "call":
      return <CallRow call={row} session={session} linked={linked} />;
    case "retry":
      return <RetryRow retry={row} />;
    case "notice":
      if (!row.text) return <p class="ending">{t.notices[row.about]}</p>;
      return <Fold label={t.notices[row.about]} glimpse={row.text.slice(0, 200)} text={row.text} />;
    case "ending":
      return <EndingRow ending={row} session={session.id} />;
  }
}

/** A pasted file would fill the screen, and be slow to lay out. */
const longMessage = 3000;

function MessageRow({ message, session }: { message: Message; session: Session }) {
  const { text, images, steer, event } = message;
  const [whole, setWhole] = useState(text.length <= longMessage);
  return (
    <div class="message">
      {steer && <span class="badge">{t.steered}</span>}
      {images?.map((source) => source.startsWith("data:image/") && <img src={source} alt={t.image} />)}
      <p class="verbatim">{whole ? text : `${text.slice(0, longMessage / 2)}…`}</p>
      {!whole && (
        <button class="button quiet" onClick={() => setWhole(true)}>
          {t.showAll}
        </button>
      )}
      <span class="row-actions">
        <IconButton
          icon="branch"
          label={t.forkAndEdit}
          onClick={() => attempt(fork({ session: session.id, at: event, before: true }, message))}
        />
      </span>
    </div>
  );
}

/** One line that opens to a text. */
function Fold({ label, glimpse, text }: { label: ComponentChildren; glimpse?: string; text: string }) {
  const [open, setOpen] = useState(false);
  return (
    <div class="fold">
      <button class="line" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name="chevron" />
        <span>{label}</span>
        {!open && (
          <span class="fold-glimpse" aria-hidden="true">
            {glimpse}
          </span>
        )}
      </button>
      {open && <p class="verbatim">{text.trim()}</p>}
    </div>
  );
}

function ReplyRow({ reply: { id, text, reasoning, thinkMS, writing }, session }: { reply: Reply; session: Session }) {
  const thinking = writing && !text;
  const label = thinking ? (
    <span class="pulse">{t.thinking}</span>
  ) : thinkMS ? (
    t.thoughtFor(duration(thinkMS))
  ) : (
    t.thought
  );
  const lastLine = reasoning
    .slice(-400)
    .trim()
    .split(/\n|(?<=[.。]) ?/)
    .findLast(Boolean);
  return (
    <>
      {reasoning.trim() && <Fold label={label} glimpse={thinking ? lastLine : ""} text={reasoning} />}
      {text.trim() && (
        <div class="reply" aria-busy={writing}>
          <Markdown text={text} writing={writing} />
          {!writing && (
            <span class="row-actions">
              <CopyButton text={text} />
              <IconButton
                icon="branch"
                label={t.forkHere}
                onClick={() => attempt(fork({ session: session.id, at: id }))}
              />
            </span>
          )}
        </div>
      )}
    </>
  );
}

function RetryRow({ retry }: { retry: Retry }) {
  const { attempts, due } = retry;
  const error = t.modelFailure(retry.code, retry.error);
  if (due === undefined) return <Fold label={t.retried(attempts)} glimpse={error} text={error} />;
  return (
    <div class="retry note warn">
      <Countdown attempts={attempts} due={due} />
      <p>{error}</p>
    </div>
  );
}

function Countdown({ attempts, due }: { attempts: number; due: number }) {
  const seconds = Math.ceil((due - useNow(250)) / 1000);
  return <strong>{seconds > 0 ? t.retryIn(attempts, seconds) : t.retrying(attempts)}</strong>;
}

function EndingRow({ ending, session }: { ending: Ending; session: string }) {
  const { outcome, code, error, steps, ms, spent, lastCommand, files, message } = ending;
  const exit = lastCommand?.result?.exit;
  return (
    <>
      {outcome === "failed" && <p class="note bad verbatim">{t.modelFailure(code, error)}</p>}
      <p class="ending" data-outcome={outcome}>
        <strong>{t.endings[outcome]}</strong>
        {[duration(ms), ...(steps > 1 ? [t.steps(steps)] : []), ...spending(spent)].map((fact) => (
          <span>{fact}</span>
        ))}
        {files > 0 && <a href={sessionLink(session, { pane: "changes", turn: message })}>{t.filesChanged(files)}</a>}
        {exit !== undefined && (
          <a class={exit ? "bad" : ""} href={sessionLink(session, { call: lastCommand?.id })}>
            {t.lastCommand(exit)}
          </a>
        )}
      </p>
    </>
  );
}
