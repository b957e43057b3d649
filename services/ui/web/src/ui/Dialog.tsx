import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../text/messages";
import { IconButton } from "./Icon";

interface Props {
  title: string;
  /** Called on Esc, the close button or a click outside. The caller then stops drawing the dialog. */
  onClose: () => void;
  class?: string;
  children: ComponentChildren;
}

/** A modal dialog that is open for as long as it is drawn. */
export function Dialog({ title, onClose, class: extra = "", children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();
  return (
    <dialog
      ref={dialog}
      class={`dialog ${extra}`}
      aria-labelledby={heading}
      onClose={onClose}
      onPointerDown={(event) => {
        if (event.target === dialog.current) close();
      }}
    >
      <header>
        <h2 id={heading}>{title}</h2>
        <IconButton icon="close" label={t.close} onClick={close} />
      </header>
      <div class="dialog-body">{children}</div>
    </dialog>
  );
}
