import { useState } from "preact/hooks";
import type { SettingsFile } from "../../api.gen";
import { ApiError, attempt, call, Dialog, Form, showPopup, toast, type PopupProps } from "../../kit";
import { t } from "./messages";

interface Options {
  /** The text that a file starts from if it is empty. */
  template?: string;
  onSaved?: () => void;
}

/** Opens one of the home's files as text. */
export async function edit(file: string, options: Options = {}) {
  showPopup(Editor, { file, read: await call("settings.read", { file }), ...options });
}

export function EditButton({ file, ...options }: { file: string } & Options) {
  return (
    <button class="button" onClick={() => attempt(edit(file, options))}>
      {t.editFile(file)}
    </button>
  );
}

/** What was typed and not saved, so that a stray Esc loses nothing. It may hold secrets, so it is never stored. */
const drafts = new Map<string, { text: string; version: string }>();

function Editor({
  file,
  read,
  template = "",
  onSaved,
  onClose,
}: { file: string; read: SettingsFile } & Options & PopupProps) {
  const fresh = { text: read.text || template, version: read.version };
  const [draft, setDraft] = useState(drafts.get(file) ?? fresh);
  const [theirs, setTheirs] = useState<string>();
  const lines = draft.text.split("\n");

  function change(to: typeof draft) {
    drafts.set(file, to);
    setDraft(to);
  }
  async function save() {
    try {
      await call("settings.save", { file, ...draft });
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "conflict")) throw error;
      const now = await call("settings.read", { file });
      setTheirs(now.text);
      setDraft({ ...draft, version: now.version });
      throw new Error(t.conflict, { cause: error });
    }
    toast(t.savedFile(file));
    onSaved?.();
  }
  function finish() {
    drafts.delete(file);
    onClose();
  }
  return (
    <Dialog title={file} class="settings-editor" onClose={onClose}>
      <Form action={theirs === undefined ? t.save : t.replace} onSubmit={save} onClose={finish}>
        <p class="muted">
          {read.path}
          {drafts.has(file) && ` · ${t.unsaved}`}
        </p>
        <div class="settings-text">
          <pre aria-hidden="true">{lines.map((_, i) => i + 1).join("\n")}</pre>
          <textarea
            aria-label={file}
            autofocus
            autocapitalize="off"
            spellcheck={false}
            wrap="off"
            rows={Math.max(12, lines.length + 1)}
            value={draft.text}
            onInput={({ currentTarget: { value } }) => change({ ...draft, text: value })}
          />
        </div>
        {theirs !== undefined && (
          <label>
            {t.onDisk}
            <textarea class="settings-example" readOnly rows={6} value={theirs} />
          </label>
        )}
      </Form>
    </Dialog>
  );
}
