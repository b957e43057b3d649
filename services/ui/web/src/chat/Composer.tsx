import type { RefObject } from "preact";
import { useRef } from "preact/hooks";
import { t } from "../text/messages";
import { Icon } from "../ui/Icon";
import { composing, steerKeys, submits } from "../ui/keys";
import { attempt } from "../ui/toast";
import { commandOf, type Outgoing } from "./deliver";
import { outboxOf } from "./outbox";
import { TextArea } from "./TextArea";
import "./composer.css";

interface Props {
  /** The draft is kept under this name. */
  name: string;
  box?: RefObject<HTMLTextAreaElement | null>;
  /** Whether a turn is running, so that a message would wait. */
  busy?: boolean;
  onSend: (message: Outgoing) => Promise<void>;
  /** Given while there is something to stop. */
  onStop?: () => void;
  /** Called for Up in an empty composer. */
  onUp?: () => void;
}

export function Composer({ name, box: given, busy = false, onSend, onStop, onUp }: Props) {
  const own = useRef<HTMLTextAreaElement>(null);
  const box = given ?? own;
  const outbox = outboxOf(name);
  const text = outbox.text.value;
  const command = commandOf(text) !== undefined;
  const ready = () => (commandOf(outbox.text.peek()) ?? outbox.text.peek().trim()) !== "";

  function send(steer: boolean) {
    if (ready()) attempt(outbox.send(steer, onSend));
    box.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (submits(event)) {
      event.preventDefault();
      send(busy && (event.ctrlKey || event.metaKey));
    } else if (event.key === "ArrowUp" && !composing(event) && outbox.text.peek() === "") {
      event.preventDefault();
      onUp?.();
    }
  }

  return (
    <div class="composer" data-command={command}>
      <TextArea
        box={box}
        aria-label={t.message}
        placeholder={busy ? t.placeholderBusy : t.placeholder}
        spellcheck={!command}
        value={text}
        onInput={(event) => outbox.write(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="composer-actions">
        <span class="muted">{command ? t.commandHint : busy && ready() && t.steerHint(steerKeys)}</span>
        {onStop && (
          <button class="button" title="Esc" onClick={onStop}>
            <Icon name="stop" />
            {t.stop}
          </button>
        )}
        <button class="button primary" title="Enter" disabled={!ready()} onClick={() => send(false)}>
          {command ? t.run : busy ? t.enqueue : t.send}
        </button>
      </div>
    </div>
  );
}
