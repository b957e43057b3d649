import { useRef, useState } from "preact/hooks";
import { sessionLink } from "../app/route";
import { call } from "../stack/call";
import type { Conversation } from "../stack/conversation";
import type { Session } from "../stack/session";
import { t } from "../text/messages";
import { attempt } from "../ui/toast";
import { Approval, titleOf } from "./Approval";
import { Composer } from "./Composer";
import { deliver, type Outgoing } from "./deliver";
import { SessionFacts, useModel } from "./Facts";
import { Hold } from "./Hold";
import { Queue } from "./Queue";
import { Todos } from "./Todos";
import { sent } from "./Transcript";
import "./dock.css";

const working = ({ turn, open }: Conversation) => turn !== undefined || open.length > 0;

export function stop(session: Session) {
  if (working(session.conversation.peek())) attempt(call("session.stop", { session: session.id }));
}

/** What a screen reader says. Streamed text would drown it out, so it hears only these changes. */
function announcement({ approvals, conversation }: Session): string {
  const [{ turn, rows }, [pending]] = [conversation.value, approvals.value];
  if (pending) return titleOf(pending.request);
  if (turn) return t.statuses.running;
  const last = rows.at(-1);
  return last?.kind === "ending" ? t.endings[last.outcome] : "";
}

/** All that is under the transcript: whatever waits for the user, and the composer. */
export function Dock({ session }: { session: Session }) {
  const c = session.conversation.value;
  const composer = useRef<HTMLTextAreaElement>(null);
  const [editing, setEditing] = useState<string>();
  const [pending, ...more] = session.approvals.value;
  const model = useModel(c.model);
  const parent = c.start?.data.lineage?.parent;
  const refocus = () => composer.current?.focus();

  function send(message: Outgoing) {
    sent.value++;
    return deliver(session.id, message);
  }

  return (
    <div class="dock">
      <p class="unseen" role="status">
        {announcement(session)}
      </p>
      <div class="dock-waiting">
        <Todos todos={c.todos} />
        <Queue
          session={session}
          editing={editing}
          onEdit={(message) => {
            setEditing(message);
            if (!message) refocus();
          }}
        />
        {!parent && <Hold session={session} onLeave={refocus} />}
      </div>
      {pending && <Approval key={pending.request.id} {...pending} more={more.length} onLeave={refocus} />}
      {parent ? (
        <p class="note">
          {t.isSubagent} <a href={sessionLink(parent)}>{t.toParent}</a>
        </p>
      ) : (
        <Composer
          session={session}
          cwd={c.cwd}
          model={model}
          box={composer}
          onSend={send}
          onStop={working(c) ? () => stop(session) : undefined}
          onUp={() => setEditing(c.queue.at(-1)?.id)}
        />
      )}
      <SessionFacts session={session} model={model} />
    </div>
  );
}
