import { useEffect, useState } from "preact/hooks";
import { SessionPage } from "../chat/SessionPage";
import { token } from "../stack/call";
import type { LogEvent } from "../stack/log";
import { useQuery } from "../stack/query";
import { onEvent } from "../stack/stream";
import type { SessionList } from "../api.gen";
import { t } from "../text/messages";
import { Boundary } from "../ui/lazy";
import { Popup } from "../ui/popup";
import { Toast } from "../ui/toast";
import { Banner } from "./Banner";
import { Bar, needingYou } from "./Bar";
import { overlays, pages } from "./features";
import { notify } from "./notify";
import { route } from "./route";
import { paletteKey } from "./search";
import { Sidebar } from "./Sidebar";
import { SignedOut } from "./SignedOut";
import { Start } from "./Start";
import "./app.css";

export function App() {
  return token.value ? <Workbench /> : <SignedOut />;
}

const sessionsAtOnce = 200;

const changesList = ({ type }: LogEvent) =>
  /^(session|turn|approval|preset|history|settings)\.|^message\.queued|^tool\.(requested|finished)/.test(type);

function Workbench() {
  const [limit, setLimit] = useState(sessionsAtOnce);
  const [list, setList] = useState<SessionList>();
  const { reply } = useQuery("session.list", { limit, active: true }, changesList);
  useEffect(() => {
    if (!reply) return;
    setList(reply);
    needingYou.value = reply.sessions?.filter((s) => s.status === "needs_you").length ?? 0;
  }, [reply]);
  useEffect(() => onEvent((event) => void notify(event).catch(console.warn)), []);
  useEffect(() => {
    addEventListener("keydown", paletteKey);
    return () => removeEventListener("keydown", paletteKey);
  }, []);
  return (
    <div class="app">
      <Banner />
      <Sidebar list={list} onMore={() => setLimit(limit + sessionsAtOnce)} />
      <Boundary key={route.value.page + route.value.id}>
        {route.value.page === "" ? <Start list={list} /> : <Routed page={route.value.page} id={route.value.id} />}
      </Boundary>
      {overlays.map((Overlay) => (
        <Boundary fallback={false}>
          <Overlay />
        </Boundary>
      ))}
      <Popup />
      <Toast />
    </div>
  );
}

function Routed({ page: name, id }: { page: string; id: string }) {
  if (name === "session" && id) return <SessionPage id={id} />;
  const page = pages.find((p) => p.id === name);
  return (
    <main class="main">
      <Bar title={page?.title() ?? t.name} />
      <div class="page">{page ? <page.view /> : <p class="empty">{t.noPage}</p>}</div>
    </main>
  );
}
