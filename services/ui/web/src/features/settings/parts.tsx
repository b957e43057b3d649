import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import type { Settings } from "../../api.gen";
import type { LogEvent } from "../../kit";

export interface SectionProps {
  settings: Settings;
}

export const saved = ({ type }: LogEvent) => type === "settings.saved";

interface GroupProps {
  title: string;
  about: string;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Group({ title, about, actions, children }: GroupProps) {
  const heading = useId();
  return (
    <section class="settings-group" aria-labelledby={heading}>
      <header>
        <h2 id={heading}>{title}</h2>
        {actions}
      </header>
      <p class="muted">{about}</p>
      {children}
    </section>
  );
}
