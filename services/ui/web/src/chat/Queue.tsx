import { useEffect, useRef, useState } from "preact/hooks";
import type { EditRequest } from "../api.gen";
import { call } from "../stack/call";
import type { Message } from "../stack/row";
import type { Session } from "../stack/session";
import { t } from "../text/messages";
import { IconButton } from "../ui/Icon";
import { escapes, submits } from "../ui/keys";
import { attempt } from "../ui/toast";
import { outboxOf } from "./outbox";
import { TextArea } from "./TextArea";

interface Props {
  session: Session;
  /** The id of the message being edited. */
  editing?: string;
  onEdit: (message?: string) => void;
}

export function Queue({ session, editing, onEdit }: Props) {
  const { queue, turn, hold } = session.conversation.value;
  // With nothing in its way, a message is in the queue only for an instant.
  if (!queue.length || (!turn && !hold && queue.length === 1)) return null;

  const change = ({ id }: Message, to: Partial<EditRequest>) =>
    call("message.edit", { session: session.id, message: id, ...to });
  function move(message: Message, to: number) {
    const order = queue.filter((m) => m !== message).toSpliced(to, 0, message);
    attempt(call("queue.reorder", { session: session.id, order: order.map((m) => m.id) }));
  }

  return (
    <ol class="queue" aria-label={t.queue}>
      {queue.map((message, i) => (
        <li key={message.id}>
          {message.id === editing ? (
            <Editor
              session={session.id}
              message={message}
              onSave={(text) => change(message, { text })}
              onClose={() => onEdit()}
            />
          ) : (
            <>
              <span class="queue-text">{message.text.slice(0, 400)}</span>
              {message.images && <span class="badge">{t.images(message.images.length)}</span>}
              {message.steer && <span class="badge">{t.steering}</span>}
              <span class="queue-actions">
                {queue.length > 1 && (
                  <>
                    <IconButton icon="up" label={t.moveUp} disabled={i === 0} onClick={() => move(message, i - 1)} />
                    <IconButton
                      icon="down"
                      label={t.moveDown}
                      disabled={i === queue.length - 1}
                      onClick={() => move(message, i + 1)}
                    />
                  </>
                )}
                {turn && (
                  <>
                    <IconButton
                      icon="steer"
                      label={t.steer}
                      disabled={message.steer}
                      onClick={() => attempt(change(message, { delivery: "steer" }))}
                    />
                    <IconButton
                      icon="skip"
                      label={t.runNow}
                      onClick={() => attempt(change(message, { delivery: "now" }))}
                    />
                  </>
                )}
                <IconButton icon="edit" label={t.edit} onClick={() => onEdit(message.id)} />
                <IconButton
                  icon="trash"
                  label={t.remove}
                  onClick={() => attempt(call("message.delete", { session: session.id, message: message.id }))}
                />
              </span>
            </>
          )}
        </li>
      ))}
    </ol>
  );
}

interface EditorProps {
  session: string;
  message: Message;
  onSave: (text: string) => Promise<unknown>;
  onClose: () => void;
}

function Editor({ session, message, onSave, onClose }: EditorProps) {
  const box = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useState(message.text);
  const unsaved = useRef("");

  // The message can start its turn in the middle of an edit. What was typed then goes to the composer.
  useEffect(
    () => () => {
      if (unsaved.current) outboxOf(session).restore(unsaved.current);
    },
    [],
  );

  function close() {
    unsaved.current = "";
    onClose();
  }
  const save = () => attempt(onSave(text).then(close));

  function onKeyDown(event: KeyboardEvent) {
    if (escapes(event)) close();
    else if (submits(event)) save();
    else return;
    event.preventDefault();
  }

  return (
    <div class="queue-editor">
      <TextArea
        box={box}
        aria-label={t.queued}
        value={text}
        onInput={(e) => setText((unsaved.current = e.currentTarget.value))}
        onKeyDown={onKeyDown}
      />
      <button class="button quiet" onClick={close}>
        {t.cancel}
      </button>
      <button class="button" disabled={!text.trim()} onClick={save}>
        {t.save}
      </button>
    </div>
  );
}
