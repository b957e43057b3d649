import { useState } from "preact/hooks";
import { attempt, call, format, IconButton, sessionLink, showPopup, useQuery, type LogEvent } from "../../kit";
import { Import } from "./dialogs";
import { t } from "./messages";

const atOnce = 200;

const changesList = ({ type }: LogEvent) => type.startsWith("session.") || type === "message.queued";

function size(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${format.number(Number((bytes / 1000 ** power).toFixed(1)))} ${["B", "kB", "MB", "GB"][power] ?? ""}`;
}

export function ArchivePage() {
  const [limit, setLimit] = useState(atOnce);
  const list = useQuery("session.list", { archived: true, limit }, changesList).reply;
  const disk = useQuery("disk.report", {}, ({ type }) => type === "session.erased").reply;
  return (
    <div class="archive">
      <header>
        <h2>{t.archivedSessions}</h2>
        <button class="button" onClick={() => showPopup(Import, {})}>
          {t.import}
        </button>
      </header>
      {list?.total === 0 && <p class="empty">{t.none}</p>}
      <ul aria-label={t.archivedSessions}>
        {list?.sessions?.map(({ session, title, cwd, updated }) => (
          <li key={session}>
            <a href={sessionLink(session)}>{title || t.untitled}</a>
            <span class="muted" title={cwd}>
              {format.baseName(cwd)} · {format.when(updated)}
            </span>
            <IconButton
              icon="undo"
              label={t.restore}
              onClick={() => attempt(call("session.archive", { session, archived: false }))}
            />
          </li>
        ))}
      </ul>
      {list && list.total > limit && (
        <button class="button quiet" onClick={() => setLimit(limit + atOnce)}>
          {t.more}
        </button>
      )}
      {disk && (
        <>
          <header>
            <h2>{t.disk(size(disk.bytes))}</h2>
            <span class="muted">{t.keeps(disk.keep_days)}</span>
          </header>
          <p class="muted">
            {disk.home}:{" "}
            {disk.parts
              ?.slice(0, 4)
              .map(({ name, bytes }) => `${name} ${size(bytes)}`)
              .join(" · ")}
          </p>
          <ul>
            {disk.sessions?.map(({ session, title, bytes }) => (
              <li key={session}>
                <a href={sessionLink(session)}>{title || t.untitled}</a>
                <span class="muted">{size(bytes)}</span>
              </li>
            ))}
          </ul>
        </>
      )}
    </div>
  );
}
