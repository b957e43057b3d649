import type { Step } from "../../api.gen";
import { format } from "../../kit";
import { t } from "./messages";

const most = 5;

/** What a step changed that cannot be shown or undone. */
export function Missed({ step: { missed = [] } }: { step: Step }) {
  if (!missed.length) return null;
  const named = missed
    .slice(0, most)
    .map(({ path, gap }) => `${path === "." ? t.wholeFolder : format.visible(path)} (${t.gaps[gap]})`);
  return (
    <p class="changes-missed">
      <span class="warn">{t.missed}</span> {named.join(", ")} {missed.length > most && t.unlisted(missed.length - most)}
    </p>
  );
}
