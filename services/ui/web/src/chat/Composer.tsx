import type { RefObject } from "preact";
import { useRef, useState } from "preact/hooks";
import type { ModelInfo } from "../api.gen";
import type { Session } from "../stack/session";
import { t } from "../text/messages";
import { useChoices } from "../ui/Choices";
import { Icon, IconButton } from "../ui/Icon";
import { composing, escapes, steerKeys, submits } from "../ui/keys";
import { attempt } from "../ui/toast";
import { commandOf, type Outgoing } from "./deliver";
import { imageTypes, readImages } from "./images";
import { outboxOf } from "./outbox";
import { commandChoices, usePathChoices } from "./suggestions";
import { TextArea } from "./TextArea";
import "./composer.css";

interface Props {
  /** There is none on the start page. */
  session?: Session;
  cwd?: string;
  model?: ModelInfo;
  box?: RefObject<HTMLTextAreaElement | null>;
  onSend: (message: Outgoing) => Promise<void>;
  /** Given while there is something to stop. */
  onStop?: () => void;
  /** Called for Up in an empty composer. */
  onUp?: () => void;
}

export function Composer({ session, cwd, model, box: given, onSend, onStop, onUp }: Props) {
  const own = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const box = given ?? own;
  const outbox = outboxOf(session?.id ?? "new");
  const text = outbox.text.value;
  const busy = session?.conversation.value.turn !== undefined;
  const isShell = commandOf(text) !== undefined;
  const ready = () => (commandOf(outbox.text.peek()) ?? outbox.text.peek().trim()) !== "";

  const [dismissed, dismiss] = useState<string>();
  const commands = commandChoices(outbox, session);
  const paths = usePathChoices(outbox, box.current, cwd, session);
  const menu = useChoices(commands.length ? t.commands : t.files, text === dismissed ? [] : [...commands, ...paths]);

  function send(steer: boolean) {
    const command = commands.find(({ key }) => key === text.trim());
    if (command) command.pick();
    else if (ready()) attempt(outbox.send(steer, onSend));
    box.current?.focus();
  }

  async function attach(files: File[]) {
    if (!model?.images) throw new Error(t.takesNoImages);
    const added = await readImages(files, outbox.images.peek());
    outbox.images.value = [...outbox.images.peek(), ...added];
  }

  /** A copy from a document or a spreadsheet has a picture of itself too, but its text is what is meant. */
  function receive(event: Event, data: DataTransfer | null) {
    if (!data?.files.length || (data.types.includes("text/html") && data.types.includes("text/plain"))) return;
    event.preventDefault();
    attempt(attach([...data.files]));
  }

  function onKeyDown(event: KeyboardEvent) {
    if (menu.onKeyDown(event)) return;
    if (submits(event)) send(busy && (event.ctrlKey || event.metaKey));
    else if (menu.list && escapes(event)) dismiss(text);
    else if (event.key === "ArrowUp" && !composing(event) && outbox.text.peek() === "") onUp?.();
    else return;
    event.preventDefault();
  }

  return (
    <div
      class="composer"
      data-command={isShell}
      onPaste={(event) => receive(event, event.clipboardData)}
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => receive(event, event.dataTransfer)}
    >
      {menu.list}
      <div class="composer-images">
        {outbox.images.value.map((source, i, all) => (
          <span>
            <img src={source} alt={t.image} />
            <IconButton
              icon="close"
              label={t.removeImage}
              onClick={() => (outbox.images.value = all.toSpliced(i, 1))}
            />
          </span>
        ))}
      </div>
      <TextArea
        {...menu.box}
        box={box}
        aria-label={t.message}
        placeholder={busy ? t.placeholderBusy : session ? t.placeholderInSession : t.placeholder}
        spellcheck={!isShell}
        value={text}
        onInput={(event) => outbox.write(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="composer-actions">
        <span class="muted">{isShell ? t.commandHint : busy && ready() && !menu.list && t.steerHint(steerKeys)}</span>
        {model?.images && <IconButton icon="image" label={t.attach} onClick={() => picker.current?.click()} />}
        <input
          ref={picker}
          type="file"
          hidden
          multiple
          accept={imageTypes.join()}
          onChange={({ currentTarget: input }) => {
            attempt(attach([...(input.files ?? [])]));
            input.value = "";
          }}
        />
        {onStop && (
          <button class="button" title="Esc" onClick={onStop}>
            <Icon name="stop" />
            {t.stop}
          </button>
        )}
        <button class="button primary" title="Enter" disabled={!ready()} onClick={() => send(false)}>
          {isShell ? t.run : busy ? t.enqueue : t.send}
        </button>
      </div>
    </div>
  );
}
