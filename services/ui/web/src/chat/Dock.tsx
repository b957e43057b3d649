import { useRef, useState } from "preact/hooks";
import { call } from "../stack/call";
import type { Conversation } from "../stack/conversation";
import { useQuery } from "../stack/query";
import type { Session } from "../stack/session";
import { compact } from "../text/format";
import { t } from "../text/messages";
import { attempt } from "../ui/toast";
import { Approval } from "./Approval";
import { Composer } from "./Composer";
import { deliver, type Outgoing } from "./deliver";
import { ModelName, ModePicker, SandboxState, spending } from "./Facts";
import { Queue } from "./Queue";
import { sent } from "./Transcript";
import "./dock.css";

const working = ({ turn, open }: Conversation) => turn !== undefined || open.length > 0;

export function stop(session: Session) {
  if (working(session.conversation.peek())) attempt(call("session.stop", { session: session.id }));
}

/** What a screen reader says. Streamed text would drown it out, so it hears only these changes. */
function announcement({ approvals: [approval], turn, rows }: Conversation): string {
  if (approval) return t.approvalTitle(approval.data.tool);
  if (turn) return t.statuses.running;
  const last = rows.at(-1);
  return last?.kind === "ending" ? t.endings[last.outcome] : "";
}

/** All that is under the transcript: whatever waits for the user, and the composer. */
export function Dock({ session }: { session: Session }) {
  const c = session.conversation.value;
  const composer = useRef<HTMLTextAreaElement>(null);
  const [editing, setEditing] = useState<string>();
  const { reply: model } = useQuery("model.describe", { model: c.model });
  const [approval] = c.approvals;
  const refocus = () => composer.current?.focus();

  function send(message: Outgoing) {
    sent.value++;
    return deliver(session.id, message);
  }

  return (
    <div class="dock">
      <p class="unseen" role="status">
        {announcement(c)}
      </p>
      <div class="dock-waiting">
        <Queue
          session={session}
          editing={editing}
          onEdit={(message) => {
            setEditing(message);
            if (!message) refocus();
          }}
        />
        {c.hold && !approval && (!c.turn || c.hold === "paused") && (
          <div class="hold">
            <span>
              {t.holds[c.hold]} {c.queue.length > 0 && t.queueHeld}
            </span>
            <button
              class="button"
              onClick={() => attempt(call("session.resume", { session: session.id }).then(refocus))}
            >
              {t.resume}
            </button>
          </div>
        )}
      </div>
      {approval && <Approval key={approval.id} session={session} request={approval} onLeave={refocus} />}
      <Composer
        name={session.id}
        box={composer}
        busy={c.turn !== undefined}
        onSend={send}
        onStop={working(c) ? () => stop(session) : undefined}
        onUp={() => setEditing(c.queue.at(-1)?.id)}
      />
      <div class="facts">
        <ModePicker
          mode={c.mode}
          onChange={(mode) => attempt(call("session.configure", { session: session.id, mode }))}
        />
        {c.mode !== "full" && <SandboxState ready={c.start?.data.sandbox ?? false} />}
        {model && !model.problem && <ModelName name={model.model} scripted={model.scripted} />}
        {model?.problem && (
          <span class="fact warn" title={model.problem}>
            {t.noModel}
          </span>
        )}
        <span class="facts-spent">
          {[...spending(c.spent), ...(c.context ? [t.context(compact(c.context))] : [])].join(" · ")}
        </span>
      </div>
    </div>
  );
}
