import { useState } from "preact/hooks";
import { CopyButton, format, Output } from "../../kit";
import { t } from "./messages";
import "./web.css";

/** A call's output, as text: never rendered, so that nothing the model read is out of sight. */
export function ModelText({ text, open: atFirst }: { text: string; open: boolean }) {
  const [open, setOpen] = useState(atFirst);
  return (
    <div class="web-read">
      <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>{t.modelRead}</summary>
        {open && <Output text={format.visible(text)} />}
      </details>
      <CopyButton text={text} />
    </div>
  );
}
