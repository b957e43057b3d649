import { useRef } from "preact/hooks";
import { commandsFor } from "../app/features";
import type { Session } from "../stack/session";
import { t } from "../text/messages";
import { IconButton } from "../ui/Icon";

export function SessionMenu({ session }: { session: Session }) {
  const menu = useRef<HTMLDivElement>(null);
  const commands = commandsFor(session);
  if (!commands.length) return null;
  return (
    <>
      <IconButton
        icon="more"
        label={t.commands}
        popovertarget="session-menu"
        onClick={({ currentTarget }) => {
          const { bottom, right } = currentTarget.getBoundingClientRect();
          menu.current?.style.setProperty("inset", `${bottom + 4}px ${innerWidth - right}px auto auto`);
        }}
      />
      <div ref={menu} id="session-menu" class="menu" popover="auto">
        {commands.map(({ name, title, run }) => (
          <button
            class="choice"
            onClick={() => {
              menu.current?.hidePopover();
              run();
            }}
          >
            {title}
            <code class="muted" aria-hidden="true">
              /{name}
            </code>
          </button>
        ))}
      </div>
    </>
  );
}
