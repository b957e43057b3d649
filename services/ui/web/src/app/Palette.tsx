import { useState } from "preact/hooks";
import type { ComponentChildren } from "preact";
import type { FindHit } from "../api.gen";
import { useQuery } from "../stack/query";
import { baseName, when } from "../text/format";
import { t } from "../text/messages";
import { FinderBox, useChoices, type Choice } from "../ui/Choices";
import { Dialog } from "../ui/Dialog";
import type { PopupProps } from "../ui/popup";
import { useSettled } from "../ui/settled";
import { commandsFor, pages } from "./features";
import { navigate, pageLink, sessionLink } from "./route";
import { shownSession } from "./search";

const [sessionsShown, hitsAtOnce] = [6, 30];

/** Sessions, commands and pages by name, then whatever the text of all sessions holds. */
export function Palette({ onClose }: PopupProps) {
  const [typed, setTyped] = useState("");
  const query = useSettled(typed.trim());
  const sessions = useQuery("session.list", {}).reply?.sessions ?? [];
  const [paged, setPaged] = useState<{ query: string; hits: FindHit[]; next?: number }>();
  const newer = paged?.query === query ? paged : undefined;
  const request = query ? { query, limit: hitsAtOnce, next: newer?.next } : undefined;
  const { reply: found, error } = useQuery("session.search", request);
  const hits = [...(newer?.hits ?? []), ...(found?.hits ?? [])];
  const current = query === typed.trim();

  const words = typed.toLowerCase().split(/\s+/);
  const matches = (text: string) => words.every((word) => text.toLowerCase().includes(word));
  const choice = (
    key: string,
    act: () => void,
    name: ComponentChildren,
    aside: string,
    detail?: ComponentChildren,
  ): Choice => ({
    key,
    pick() {
      onClose();
      act();
    },
    content: (
      <>
        <span class="choice-name">{name}</span>
        <span class="choice-aside">{aside}</span>
        {detail && <span class="choice-detail">{detail}</span>}
      </>
    ),
  });
  const go = (link: string) => () => navigate(link);
  const hit = ({ session, title, event, time, before, match, after }: FindHit) =>
    choice(`${session} ${event}`, go(sessionLink(session, { event })), title || t.untitled, when(time), [
      before.length > 30 ? `…${Array.from(before).slice(-24).join("")}` : before,
      <mark>{match}</mark>,
      after,
    ]);

  const choices = [
    ...sessions
      .filter(({ title, manual }) => !manual && matches(title))
      .slice(0, sessionsShown)
      .map((s) => choice(s.session, go(sessionLink(s.session)), s.title || t.untitled, baseName(s.cwd))),
    ...(shownSession.value ? commandsFor(shownSession.value) : [])
      .filter(({ name, title }) => matches(`/${name} ${title}`))
      .map(({ name, title, run }) => choice(`/${name}`, run, title, `/${name}`)),
    ...[{ id: "", title: () => t.newSession }, ...pages]
      .filter(({ id, title }) => matches(`${id} ${title()}`))
      .map(({ id, title }) => choice(`#${id}`, go(pageLink(id)), title(), "")),
    ...(current ? hits : []).map(hit),
  ];
  if (current && found?.next)
    choices.push({ key: "more", content: t.moreHits, pick: () => setPaged({ query, hits, next: found.next }) });
  const offered = useChoices(t.search, choices);

  return (
    <Dialog title={t.search} class="finder" onClose={onClose}>
      <FinderBox choices={offered} label={t.searchHint} onType={setTyped} failure={error} />
      {offered.list ?? (
        <p class="empty" role="status">
          {current && found ? t.noHits : !error && t.searching}
        </p>
      )}
    </Dialog>
  );
}
