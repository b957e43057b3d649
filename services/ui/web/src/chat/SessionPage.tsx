import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import { Bar } from "../app/Bar";
import type { Pane } from "../app/feature";
import { panes } from "../app/features";
import { navigate, paneCovers, route, sessionLink } from "../app/route";
import { shownSession } from "../app/search";
import { Session } from "../stack/session";
import { t } from "../text/messages";
import { IconButton } from "../ui/Icon";
import { escapes } from "../ui/keys";
import { Boundary } from "../ui/lazy";
import { Dock, stop } from "./Dock";
import { SessionMenu } from "./SessionMenu";
import { Transcript } from "./Transcript";

export function SessionPage({ id }: { id: string }) {
  const session = useMemo(() => new Session(id), [id]);
  useLayoutEffect(() => session.follow(), [session]);
  useLayoutEffect(() => {
    shownSession.value = session;
    return () => {
      if (shownSession.peek() === session) shownSession.value = undefined;
    };
  }, [session]);
  const { start, title, cwd, archived } = session.conversation.value;
  const pane = start && panes.find((p) => p.id === route.value.query.get("pane"));
  const closePane = () => navigate(sessionLink(id, { pane: undefined }));

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (!escapes(event) || event.repeat || event.defaultPrevented) return;
      if (document.querySelector("dialog[open], :popover-open") || (event.target as Element).matches("[type=search]"))
        return;
      if (pane && paneCovers()) closePane();
      else stop(session);
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [session, pane]);

  if (!start) return <Absent loaded={session.loaded.value} />;
  return (
    <>
      <main class="main">
        <Bar
          title={start.data.manual ? t.manual : title || t.untitled}
          detail={[start.data.runner, cwd].filter(Boolean).join(": ")}
        >
          {archived && <span class="badge">{t.archived}</span>}
          {!pane && <Tabs session={session} />}
          <span class="bar-panes">
            <IconButton
              icon="panel"
              label={t.panes}
              onClick={() => navigate(sessionLink(id, { pane: panes[0]?.id }))}
            />
          </span>
          <SessionMenu session={session} />
        </Bar>
        <Transcript session={session} />
        <Dock session={session} />
      </main>
      {pane && (
        <aside class="pane" aria-label={pane.title()}>
          <header class="bar">
            <Tabs session={session} open={pane} />
            <IconButton icon="close" label={t.close} onClick={closePane} />
          </header>
          <div class="page" key={pane.id}>
            <Boundary>
              <pane.view session={session} />
            </Boundary>
          </div>
        </aside>
      )}
    </>
  );
}

function Absent({ loaded }: { loaded: boolean | Error }) {
  return (
    <main class="main">
      <Bar title={t.sessions} />
      <p class={loaded ? "empty" : "empty late"}>
        {loaded instanceof Error ? loaded.message : loaded ? t.noSession : t.loading}
      </p>
    </main>
  );
}

function Tabs({ session, open }: { session: Session; open?: Pane }) {
  return (
    <nav class="tabs" aria-label={t.panes}>
      {panes.map((pane) => {
        const badge = pane.badge?.(session) ?? 0;
        return (
          <a href={sessionLink(session.id, { pane: pane.id })} aria-current={pane === open}>
            {pane.title()}
            {badge > 0 && <span class="badge">{badge}</span>}
          </a>
        );
      })}
    </nav>
  );
}
