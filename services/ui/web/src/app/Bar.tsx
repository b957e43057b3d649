import { effect, signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { t } from "../text/messages";
import { IconButton } from "../ui/Icon";
import { route } from "./route";

/** Whether the sidebar is pulled over a narrow window. */
export const drawer = signal(false);
route.subscribe(() => (drawer.value = false));

/** How many sessions wait for an approval. */
export const needingYou = signal(0);

const pageTitle = signal("");

effect(() => {
  const name = [pageTitle.value, t.name].filter(Boolean).join(" · ");
  document.title = needingYou.value ? `(${needingYou.value}) ${name}` : name;
});

/** The top of every page. Its title is the tab's too. */
export function Bar({ title, detail, children }: { title: string; detail?: string; children?: ComponentChildren }) {
  useEffect(() => {
    pageTitle.value = title.slice(0, 60);
  }, [title]);
  return (
    <header class="bar">
      <span class="bar-menu" data-alert={needingYou.value > 0}>
        <IconButton icon="menu" label={t.sessions} aria-expanded={drawer.value} onClick={() => (drawer.value = true)} />
      </span>
      <div class="bar-title">
        <h1>{title}</h1>
        {detail && <span title={detail}>{detail}</span>}
      </div>
      {children}
    </header>
  );
}
