import { signal } from "@preact/signals";

/** `#/PAGE/ID?QUERY`. The start page has no name. */
interface Route {
  page: string;
  id: string;
  query: URLSearchParams;
}

function read(): Route {
  const [, page = "", id = "", query] = /^#\/([^/?]*)\/?([^?]*)(.*)/.exec(location.hash) ?? [];
  return { page, id, query: new URLSearchParams(query) };
}

export const route = signal(read());
addEventListener("hashchange", () => (route.value = read()));

export function navigate(link: string) {
  location.hash = link;
}

/** Sets a value in the address, at once and with no entry in the history. */
export function amend(name: string, value: string) {
  const { query } = read();
  query.set(name, value);
  history.replaceState(null, "", `${/^#\/[^?]*/.exec(location.hash)?.[0] ?? "#/"}?${query.toString()}`);
  route.value = read();
}

type Query = Record<string, string | undefined>;

export function pageLink(page: string, query: Query = {}): string {
  const given = new URLSearchParams(Object.entries(query).filter((entry): entry is [string, string] => !!entry[1]));
  return given.size ? `#/${page}?${given.toString()}` : `#/${page}`;
}

/** Below this width, which app.css has too, a pane covers the conversation. */
const paneFits = matchMedia("(min-width: 1100px)");

export const paneCovers = () => !paneFits.matches;

/** `call` names a card to show and `pane` a pane to open. Where there is room, the open pane stays open. */
export function sessionLink(session: string, query: Query = {}): string {
  const pane = paneCovers() ? undefined : (route.value.query.get("pane") ?? undefined);
  return pageLink(`session/${session}`, { pane, ...query });
}
