import { call } from "../stack/call";
import type { LogEvent } from "../stack/log";
import { speaker } from "../stack/speaker";
import { t } from "../text/messages";
import { stored } from "../ui/stored";
import { navigate, sessionLink } from "./route";

export const notifying = stored("notify", false);

/** An event that comes later than this was missed while the stack was away, and is no longer news. */
const freshMS = 60_000;

export async function toggleNotifying() {
  if (!notifying.value && (await Notification.requestPermission()) !== "granted") throw new Error(t.notifyBlocked);
  notifying.value = !notifying.value;
}

/** Tells a user who is looking elsewhere that a turn has ended or needs them. */
export async function notify(event: LogEvent) {
  const ended = event.type === "turn.finished" && event.data.outcome !== "interrupted";
  if (!ended && event.type !== "approval.requested") return;
  if (!notifying.peek() || !speaker.peek() || document.hasFocus() || Date.now() - Date.parse(event.time) > freshMS)
    return;
  const summary = (await call("session.list", { session: event.session })).sessions?.[0];
  if (!summary || (ended && (summary.parent || summary.status === "running"))) return;
  const body = ended ? t.endings[event.data.outcome] : t.groups.needs_you;
  const shown = new Notification(summary.title || t.name, { body, tag: summary.session, icon: "/icon.svg" });
  shown.onclick = () => {
    focus();
    navigate(sessionLink(summary.parent ?? summary.session));
    shown.close();
  };
}
