import { useState } from "preact/hooks";
import type { AnswerRequest } from "../api.gen";
import { cards } from "../app/features";
import { call } from "../stack/call";
import { findCall } from "../stack/conversation";
import type { EventOf } from "../stack/log";
import type { Session } from "../stack/session";
import { visible } from "../text/format";
import { t } from "../text/messages";
import { Icon } from "../ui/Icon";
import { escapes, submits } from "../ui/keys";
import { Boundary } from "../ui/lazy";
import { attempt } from "../ui/toast";
import { Arguments } from "./Arguments";

interface Props {
  session: Session;
  request: EventOf<"approval.requested">;
  onLeave: () => void;
}

/** It never takes the focus and has no keys of its own, so nothing typed for the draft can answer it. */
export function Approval({ session, request: { data, body }, onLeave }: Props) {
  const { approvals } = session.conversation.value;
  const [note, setNote] = useState("");
  const [sending, setSending] = useState(false);
  const row = findCall(session.conversation.value, data.call);
  const Preview = cards.get(data.tool)?.preview;
  const reasons: Record<string, string> = t.reasons;
  const plain = <Arguments args={{ ...(body?.args as object) }} />;

  function answer(event: UIEvent, decision: Omit<AnswerRequest, "session" | "call">) {
    // The second click of a double click would land on the next approval.
    if (event.detail > 1 || sending) return;
    setSending(true);
    const answered = call("approval.answer", { session: session.id, call: data.call, ...decision });
    attempt(answered.then(onLeave).finally(() => setSending(false)));
  }
  const refuse = (event: UIEvent) => answer(event, { allow: false, note: note.trim() || undefined });

  return (
    <section class="approval" aria-label={t.approval}>
      <header>
        <h2>{t.approvalTitle(data.tool)}</h2>
        <span class="muted">
          {reasons[data.reason] ?? data.reason}
          {approvals.length > 1 && ` · ${t.moreApprovals(approvals.length - 1)}`}
        </span>
      </header>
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
        <span class="approval-refusal">
          <input
            class="input"
            aria-label={t.refusalNote}
            placeholder={t.refusalNote}
            value={note}
            onInput={(event) => setNote(event.currentTarget.value)}
            onKeyDown={(event) => {
              if (submits(event)) refuse(event);
              if (!escapes(event)) return;
              event.preventDefault();
              onLeave();
            }}
          />
          <button class="button" onClick={refuse}>
            {t.refuse}
          </button>
        </span>
      </div>
    </section>
  );
}
