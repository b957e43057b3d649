import { call } from "../stack/call";
import type { Session } from "../stack/session";
import { t } from "../text/messages";
import { attempt } from "../ui/toast";

/** Says why the session is not going on, and offers the way on. */
export function Hold({
  session: { id: session, conversation, approvals },
  onLeave,
}: {
  session: Session;
  onLeave: () => void;
}) {
  const { hold, pausedFor = "", plan, turn, queue } = conversation.value;
  const button = (label: string, act: () => Promise<unknown>, primary = false) => (
    <button class={primary ? "button primary" : "button"} onClick={() => attempt(act().then(onLeave))}>
      {label}
    </button>
  );
  if (plan && !turn) {
    return (
      <div class="hold">
        <span>{t.planReady}</span>
        {button(t.carryOutAsking, () => call("plan.approve", { session, mode: "ask" }))}
        {button(t.carryOut, () => call("plan.approve", { session }), true)}
      </div>
    );
  }
  if (!hold || approvals.value.length > 0 || (turn && hold !== "paused")) return null;
  const pauses: Record<string, string> = t.pauses;
  return (
    <div class="hold">
      <span>
        {(hold === "paused" && pauses[pausedFor]) || t.holds[hold]} {queue.length > 0 && t.queueHeld}
      </span>
      {button(t.resume, () => call("session.resume", { session }))}
    </div>
  );
}
