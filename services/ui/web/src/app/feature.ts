import type { ComponentType } from "preact";
import type { Call } from "../stack/row";
import type { Session } from "../stack/session";
import type { IconName } from "../ui/Icon";

/**
 * The default export of src/features/NAME/index.ts, which is loaded with the page: keep it small,
 * and wrap its views in `lazy`. Titles are functions so that they follow the language.
 */
export interface Feature {
  panes?: Pane[];
  pages?: Page[];
  /** Drawn over every page while signed in. Each places itself. */
  overlays?: ComponentType[];
  commands?: Command[];
  /** Drawn on the start page while no model works, in place of the bare problem. */
  firstRun?: ComponentType<{ problem: string }>;
  /** By the name of the tool. */
  cards?: Record<string, Card>;
}

/** Something to do to a session: `/name` in its composer, and an entry in its menu and under Ctrl+K. */
export interface Command {
  name: string;
  title: () => string;
  applies?: (session: Session) => boolean;
  run: (session: Session) => void;
}

export interface PaneProps {
  session: Session;
}

/** A tab beside the conversation, at `sessionLink(session, { pane: id })`. */
export interface Pane {
  id: string;
  /** Lower comes first. */
  order: number;
  title: () => string;
  /** A count beside the title, unless it is zero. */
  badge?: (session: Session) => number;
  /** Drawn once the session's history is loaded, in a box that scrolls. */
  view: ComponentType<PaneProps>;
}

/** A page with a link in the sidebar, at `pageLink(id)`. */
interface Page {
  id: string;
  order: number;
  icon: IconName;
  title: () => string;
  /** Drawn under a bar with the title, in a box that scrolls. */
  view: ComponentType;
}

export interface CardProps {
  call: Call;
  session: Session;
}

/** How a tool's calls are shown. The arguments are the model's own, so they may be of any shape. */
export interface Card {
  /** The text on the call's line. The default is its command, path, address, query or first text. */
  target?: (call: Call) => string;
  /** A few words on the line about a call's result, such as "+2 −1". */
  summary?: (call: Call) => string;
  /** Whether it opens by itself. The default is when it runs for long, fails or is the user's own. */
  opens?: (call: Call) => boolean;
  /** What the line opens to, in every state of the call. The default is its arguments and output. */
  view?: ComponentType<CardProps>;
  /** What an approval shows. It must show all that would be done. The default is every argument. */
  preview?: ComponentType<CardProps>;
}
