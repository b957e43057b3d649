import { useEffect, useState } from "preact/hooks";
import type { Step, UndoReply } from "../../api.gen";
import { call, Dialog, format, Problem, toast } from "../../kit";
import { Files } from "./Files";
import { Missed } from "./Missed";
import { t } from "./messages";

/** Shows what undoing or redoing a step would do to the files as they are now, and does it when asked. */
export function Preview({ session, step, onClose }: { session: string; step: Step; onClose: () => void }) {
  const op = step.undone ? "changes.redo" : "changes.undo";
  const [plan, setPlan] = useState<UndoReply>();
  const [error, setError] = useState("");
  const [busy, setBusy] = useState(false);
  const fail = (cause: unknown) => setError(cause instanceof Error ? cause.message : String(cause));
  useEffect(() => {
    call(op, { session, step: step.step, dry_run: true }).then(setPlan, fail);
  }, [op, session, step.step]);

  async function confirm() {
    setBusy(true);
    await call(op, { session, step: step.step });
    toast((step.undone ? t.redid : t.undid)(step.step));
    onClose();
  }

  const conflicts = plan?.conflicts ?? [];
  const files = plan?.files ?? [];
  return (
    <Dialog title={(step.undone ? t.redoStep : t.undoStep)(step.step)} class="changes-preview" onClose={onClose}>
      {!plan && !error && <p class="muted late">{t.comparing}</p>}
      {conflicts.length > 0 && (
        <div class="note bad" role="alert">
          <p>{t.conflicts}</p>
          <ul>
            {conflicts.slice(0, 50).map(({ path, reason }) => (
              <li>
                <strong>{format.visible(path)}</strong>: {reason}
              </li>
            ))}
          </ul>
        </div>
      )}
      {plan && !conflicts.length && (
        <>
          <p class="muted">{files.length ? t.preview : t.nothingToChange}</p>
          {step.uncertain && <p class="note warn">{t.uncertainHint}</p>}
          <Missed step={step} />
          <div class="changes-planned">
            <Files files={files} />
          </div>
          {!!plan.more && <p class="muted">{t.unlisted(plan.more)}</p>}
        </>
      )}
      <Problem text={error} />
      <footer>
        <button class="button" onClick={onClose}>
          {t.cancel}
        </button>
        <button
          class="button primary"
          disabled={!plan || conflicts.length > 0 || busy}
          onClick={() => void confirm().catch(fail)}
        >
          {step.undone ? t.redo : t.undo}
        </button>
      </footer>
    </Dialog>
  );
}
