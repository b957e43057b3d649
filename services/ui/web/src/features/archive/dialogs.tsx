import { call, Dialog, Form, navigate, pageLink, send, sessionLink, useQuery, type PopupProps } from "../../kit";
import type { DialogProps } from "./index";
import { t } from "./messages";
import "./archive.css";

const text = (fields: FormData, name: string) => (fields.get(name) as string).trim();

export function Rename({ session, onClose }: DialogProps) {
  const rename = (fields: FormData) => call("session.rename", { session: session.id, title: text(fields, "title") });
  return (
    <Dialog title={t.rename} onClose={onClose}>
      <Form action={t.rename} onSubmit={rename} onClose={onClose}>
        <input
          class="input"
          name="title"
          aria-label={t.title}
          required
          autofocus
          defaultValue={session.conversation.peek().title}
          onFocus={(event) => event.currentTarget.select()}
        />
      </Form>
    </Dialog>
  );
}

export function Export({ session, onClose }: DialogProps) {
  async function download(fields: FormData) {
    const format = text(fields, "format");
    const response = await send(`/api/sessions/${session.id}/export?format=${format}`);
    const href = URL.createObjectURL(await response.blob());
    const name = session.conversation.peek().title.slice(0, 40).trim() || session.id;
    Object.assign(document.createElement("a"), {
      href,
      download: `${name}.${format === "markdown" ? "md" : format}`,
    }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  return (
    <Dialog title={t.export} onClose={onClose}>
      <Form action={t.export} onSubmit={download} onClose={onClose}>
        {Object.entries(t.formats).map(([format, label], i) => (
          <label class="archive-format">
            <input type="radio" name="format" value={format} defaultChecked={i === 0} autofocus={i === 0} />
            {label}
          </label>
        ))}
        <p class="muted">{t.exportHint}</p>
      </Form>
    </Dialog>
  );
}

export function Delete({ session, onClose }: DialogProps) {
  async function remove() {
    await call("session.delete", { session: session.id });
    navigate(pageLink(""));
  }
  return (
    <Dialog title={t.remove} onClose={onClose}>
      <Form action={t.remove} onSubmit={remove} onClose={onClose}>
        <p>{t.removeHint(session.conversation.peek().title || t.untitled)}</p>
      </Form>
    </Dialog>
  );
}

export function Import({ onClose }: PopupProps) {
  const here = useQuery("workspace.inspect", {}).reply?.cwd;
  async function upload(fields: FormData) {
    const cwd = encodeURIComponent(text(fields, "cwd") || (here ?? ""));
    const response = await send(`/api/sessions/import?cwd=${cwd}`, { method: "POST", body: fields.get("file") });
    navigate(sessionLink(((await response.json()) as { session: string }).session));
  }
  return (
    <Dialog title={t.import} onClose={onClose}>
      <Form action={t.import} onSubmit={upload} onClose={onClose}>
        <label>
          {t.file}
          <input type="file" name="file" required autofocus />
        </label>
        <label>
          {t.folder}
          <input class="input" name="cwd" spellcheck={false} placeholder={here} />
        </label>
        <p class="muted">{t.importHint}</p>
      </Form>
    </Dialog>
  );
}
