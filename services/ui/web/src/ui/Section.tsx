import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface Props {
  title: string;
  /** What goes at the end of the heading's line. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

/** A headed part of a page whose class is `sheet`. */
export function Section({ title, aside, children }: Props) {
  const heading = useId();
  return (
    <section aria-labelledby={heading}>
      <header>
        <h2 id={heading}>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}
