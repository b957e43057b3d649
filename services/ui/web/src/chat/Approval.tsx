import { useState } from "preact/hooks";
import type { AnswerRequest } from "../api.gen";
import { cards } from "../app/features";
import { sessionLink } from "../app/route";
import { call } from "../stack/call";
import { findCall } from "../stack/conversation";
import type { Pending } from "../stack/session";
import { visible } from "../text/format";
import { t } from "../text/messages";
import { Icon } from "../ui/Icon";
import { escapes, submits } from "../ui/keys";
import { Boundary } from "../ui/lazy";
import { Markdown } from "../ui/Markdown";
import { attempt } from "../ui/toast";
import { Arguments } from "./Arguments";

interface Props extends Pending {
  /** How many more wait behind it. */
  more: number;
  onLeave: () => void;
}

type Answer = (event: UIEvent, decision: Omit<AnswerRequest, "session" | "call">) => void;

export const titleOf = ({ data }: Pending["request"]) =>
  data.reason === "question" ? t.question : t.approvalTitle(data.tool);

/** It never takes the focus and has no keys of its own, so nothing typed for the draft can answer it. */
export function Approval({ session, request, more, onLeave }: Props) {
  const [sending, setSending] = useState(false);
  const { start, title } = session.conversation.value;
  const reasons: Record<string, string> = t.reasons;
  const Body = request.data.reason === "question" ? Question : Permission;

  const answer: Answer = (event, decision) => {
    // The second click of a double click would land on the next approval.
    if (event.detail > 1 || sending) return;
    setSending(true);
    const answered = call("approval.answer", { session: session.id, call: request.data.call, ...decision });
    attempt(answered.then(onLeave).finally(() => setSending(false)));
  };

  function onKeyDown(event: KeyboardEvent) {
    if (!escapes(event) || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    onLeave();
  }

  return (
    <section class="approval" aria-label={t.approval} onKeyDown={onKeyDown}>
      <header>
        <h2>{titleOf(request)}</h2>
        <span class="muted">{reasons[request.data.reason]}</span>
        {more > 0 && <span class="badge">{t.moreApprovals(more)}</span>}
      </header>
      {start?.data.lineage && (
        <a class="approval-subagent" href={sessionLink(session.id)}>
          {t.askedBy(title)}
        </a>
      )}
      {request.body?.note && <p class="verbatim">{request.body.note}</p>}
      <Body session={session} request={request} answer={answer} />
    </section>
  );
}

function Permission({ session, request: { data, body }, answer }: Pending & { answer: Answer }) {
  const row = findCall(session.conversation.value, data.call);
  const Preview = cards.get(data.tool)?.preview;
  const plain = <Arguments args={{ ...(body?.args as object) }} />;
  return (
    <>
      <div class="approval-call" tabIndex={0}>
        <Boundary fallback={plain}>{Preview && row ? <Preview call={row} session={session} /> : plain}</Boundary>
      </div>
      <p class="fact" title={t.folder}>
        <Icon name="folder" />
        {visible(body?.cwd ?? "")}
      </p>
      {body?.rules && (
        <p class="approval-rules">
          {t.alwaysMeans}
          {body.rules.map((rule) => (
            <code>{visible(rule)}</code>
          ))}
        </p>
      )}
      <div class="approval-actions">
        <button class="button primary" onClick={(event) => answer(event, { allow: true })}>
          {t.allowOnce}
        </button>
        {body?.rules && (
          <button class="button" onClick={(event) => answer(event, { allow: true, always: true })}>
            {t.allowAlways}
          </button>
        )}
        <Note label={t.refusalNote} action={t.refuse} onSend={(event, note) => answer(event, { allow: false, note })} />
      </div>
    </>
  );
}

function Question({ request, answer }: Pending & { answer: Answer }) {
  const { question = "", options } = { ...(request.body?.args as { question?: string; options?: string[] | null }) };
  const reply = (event: UIEvent, note: string) => answer(event, { allow: true, note });
  return (
    <>
      <Markdown text={question} />
      <div class="approval-actions approval-options">
        {options?.map((option) => (
          <button class="button" onClick={(event) => reply(event, option)}>
            {option}
          </button>
        ))}
      </div>
      <div class="approval-actions">
        <Note required label={t.yourAnswer} action={t.answer} onSend={reply} />
        <button class="button quiet" onClick={(event) => answer(event, { allow: false })}>
          {t.skip}
        </button>
      </div>
    </>
  );
}

interface NoteProps {
  label: string;
  action: string;
  required?: boolean;
  onSend: (event: UIEvent, note: string) => void;
}

function Note({ label, action, required, onSend }: NoteProps) {
  const [note, setNote] = useState("");
  const ready = !required || note.trim() !== "";
  return (
    <span class="approval-note">
      <input
        class="input"
        aria-label={label}
        placeholder={label}
        value={note}
        onInput={(event) => setNote(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (!submits(event)) return;
          event.preventDefault();
          if (ready) onSend(event, note.trim());
        }}
      />
      <button class="button" disabled={!ready} onClick={(event) => onSend(event, note.trim())}>
        {action}
      </button>
    </span>
  );
}
