import { useEffect, useRef } from "preact/hooks";
import type { SessionList, Summary } from "../api.gen";
import { baseName, isToday, when } from "../text/format";
import { t } from "../text/messages";
import { Icon } from "../ui/Icon";
import { escapes, searchKeys } from "../ui/keys";
import { drawer } from "./Bar";
import { pages } from "./features";
import { Preferences } from "./Preferences";
import { pageLink, route, sessionLink } from "./route";
import { openPalette } from "./search";
import "./sidebar.css";

const groups = ["needs_you", "running", "today", "earlier"] as const;

function groupOf({ status, updated }: Summary): (typeof groups)[number] {
  if (status === "needs_you" || status === "running") return status;
  return isToday(updated) ? "today" : "earlier";
}

const current = (is: boolean) => (is ? "page" : undefined);

export function Sidebar({ list, onMore }: { list?: SessionList; onMore: () => void }) {
  const sessions = list?.sessions ?? [];
  const folder = sessions.find((s) => s.session === route.value.id)?.cwd;
  const nav = useRef<HTMLElement>(null);
  const open = drawer.value;
  const close = () => (drawer.value = false);
  useEffect(() => {
    if (open) nav.current?.focus();
  }, [open]);
  function onKeyDown(event: KeyboardEvent) {
    if (!open || !escapes(event)) return;
    event.preventDefault();
    close();
  }
  return (
    <>
      {open && <div class="scrim" onClick={close} />}
      <nav ref={nav} class="sidebar" data-open={open} aria-label={t.sessions} tabIndex={-1} onKeyDown={onKeyDown}>
        <div class="brand">
          <img src="/icon.svg" alt="" width={24} height={24} />
          {t.name}
        </div>
        <a
          class="sidebar-link"
          href={pageLink("", { folder })}
          aria-current={current(route.value.page === "")}
          onClick={close}
        >
          <Icon name="plus" />
          {t.newSession}
        </a>
        <button class="sidebar-link" onClick={openPalette}>
          <Icon name="search" />
          {t.search}
          <kbd aria-hidden="true">{searchKeys}</kbd>
        </button>
        <div class="sidebar-sessions">
          {list?.total === 0 && <p class="empty">{t.noSessions}</p>}
          {groups.map((group) => {
            const members = sessions.filter((s) => groupOf(s) === group);
            return (
              members.length > 0 && (
                <section key={group} aria-label={t.groups[group]} data-group={group}>
                  <h2>{t.groups[group]}</h2>
                  {members.map((s) => (
                    <Entry key={s.session} summary={s} onClick={close} />
                  ))}
                </section>
              )
            );
          })}
          {list && sessions.length < list.total && (
            <button class="button quiet" onClick={onMore}>
              {t.moreSessions}
            </button>
          )}
        </div>
        <footer>
          {pages.map((page) => (
            <a
              class="sidebar-link"
              href={pageLink(page.id)}
              aria-current={current(route.value.page === page.id)}
              onClick={close}
            >
              <Icon name={page.icon} />
              {page.title()}
            </a>
          ))}
          <Preferences />
        </footer>
      </nav>
    </>
  );
}

function Entry({ summary: s, onClick }: { summary: Summary; onClick: () => void }) {
  return (
    <a
      class="entry"
      href={sessionLink(s.session)}
      aria-current={current(route.value.id === s.session)}
      onClick={onClick}
    >
      <span class="entry-title">{s.title || (s.manual ? t.manual : t.untitled)}</span>
      <span class="entry-folder" title={s.cwd}>
        {baseName(s.cwd)}
        {s.from && ` · ${t.fork}`}
      </span>
      <span class="entry-status" data-status={s.status}>
        {s.status === "running" && <span class="spinner" />}
        {s.status === "idle" ? when(s.updated) : t.statuses[s.status]}
      </span>
    </a>
  );
}
