import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { t } from "../text/messages";
import { Problem } from "./Problem";

interface Props {
  /** The label of its button. */
  action: string;
  onSubmit: (fields: FormData) => Promise<unknown>;
  /** Called when onSubmit has worked, or on Cancel. */
  onClose: () => void;
  children: ComponentChildren;
}

/** The inside of a dialog that asks for something. It stays, and says why, if the work fails. */
export function Form({ action, onSubmit, onClose, children }: Props) {
  const [state, setState] = useState<"ready" | "working" | Error>("ready");
  return (
    <form
      class="form"
      onSubmit={(event) => {
        event.preventDefault();
        setState("working");
        onSubmit(new FormData(event.currentTarget)).then(onClose, (error: unknown) => setState(error as Error));
      }}
    >
      {children}
      <Problem text={state instanceof Error ? state.message : undefined} />
      <footer>
        <button type="button" class="button quiet" onClick={onClose}>
          {t.cancel}
        </button>
        <button class="button primary" disabled={state === "working"}>
          {state === "working" && <span class="spinner" />}
          {action}
        </button>
      </footer>
    </form>
  );
}
