import { signal } from "@preact/signals";
import type { Session } from "../stack/session";
import { lazy } from "../ui/lazy";
import { showPopup } from "../ui/popup";

/** The session whose page is open, for its commands. */
export const shownSession = signal<Session | undefined>(undefined);

const Palette = lazy(async () => (await import("./Palette")).Palette);

export const openPalette = () => showPopup(Palette, {});

export function paletteKey(event: KeyboardEvent) {
  if (!(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey || event.key.toLowerCase() !== "k") return;
  event.preventDefault();
  if (!document.querySelector("dialog[open]")) openPalette();
}
