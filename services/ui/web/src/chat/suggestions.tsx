// What the composer offers while a `/command` or an `@file` is being typed.

import { commandsFor } from "../app/features";
import { useQuery } from "../stack/query";
import type { Session } from "../stack/session";
import { visible } from "../text/format";
import type { Choice } from "../ui/Choices";
import { useSettled } from "../ui/settled";
import { commandOf } from "./deliver";
import type { Outbox } from "./outbox";

export function commandChoices(outbox: Outbox, session?: Session): Choice[] {
  const typed = /^\/(\w*)\s?$/.exec(outbox.text.value)?.[1]?.toLowerCase();
  if (!session || typed === undefined) return [];
  return commandsFor(session)
    .filter(({ name }) => name.startsWith(typed))
    .map(({ name, title, run }) => ({
      key: `/${name}`,
      content: (
        <>
          <code>/{name}</code>
          <span class="muted">{title}</span>
        </>
      ),
      pick() {
        outbox.write("");
        run();
      },
    }));
}

export function usePathChoices(
  outbox: Outbox,
  box: HTMLTextAreaElement | null,
  cwd?: string,
  session?: Session,
): Choice[] {
  const whole = outbox.text.value;
  const caret = box?.selectionStart ?? 0;
  const before = whole.slice(Math.max(0, caret - 200), caret);
  // An address such as a@b.c is not a mention.
  const typed = commandOf(whole) === undefined ? /(?<![\w.])@([^\s@]*)$/.exec(before)?.[1] : undefined;
  const text = useSettled(typed);
  const { reply } = useQuery(
    "workspace.paths",
    cwd && text !== undefined ? { cwd, session: session?.id, text } : undefined,
  );
  if (typed === undefined || typed !== text) return [];
  return (reply?.paths ?? []).map((path) => ({
    key: path,
    content: <code>{visible(path)}</code>,
    pick() {
      box?.setRangeText(`${/\s/.test(path) ? `"${path}"` : path} `, caret - typed.length, caret, "end");
      outbox.write(box?.value ?? whole);
    },
  }));
}
