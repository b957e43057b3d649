import type { ComponentChildren } from "preact";

/** A link to an address that is not to be trusted. Any but a web or mail address stays text. */
export function ExternalLink({ href, children }: { href: string; children: ComponentChildren }) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}
