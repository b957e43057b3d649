import { call } from "../stack/call";
import type { Session } from "../stack/session";
import { t } from "../text/messages";
import { Dialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import type { PopupProps } from "../ui/popup";

const limits = ["max_steps", "max_seconds", "max_usd"] as const;

export function BudgetDialog({ session, onClose }: PopupProps & { session: Session }) {
  const { budget } = session.conversation.peek();
  const save = (fields: FormData) =>
    call("session.configure", {
      session: session.id,
      budget: Object.fromEntries(limits.map((limit) => [limit, Number(fields.get(limit))])),
    });
  return (
    <Dialog title={t.budget} onClose={onClose}>
      <Form action={t.save} onSubmit={save} onClose={onClose}>
        <p class="muted">{t.budgetHint}</p>
        {limits.map((limit, i) => (
          <label>
            {t.limits[limit]}
            <input
              class="input"
              name={limit}
              type="number"
              min={0}
              step={limit === "max_usd" ? "any" : 1}
              placeholder={t.noLimit}
              defaultValue={budget[limit]?.toString()}
              autofocus={i === 0}
            />
          </label>
        ))}
      </Form>
    </Dialog>
  );
}
