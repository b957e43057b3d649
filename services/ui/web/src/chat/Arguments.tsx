import { visible } from "../text/format";

/** Every argument of a call, whole. */
export function Arguments({ args: { command, ...rest } }: { args: Record<string, unknown> }) {
  const show = (value: unknown) => visible(typeof value === "string" ? value : JSON.stringify(value));
  const others = Object.entries(rest);
  return (
    <>
      {command !== undefined && <pre class="command">{show(command)}</pre>}
      {others.length > 0 && (
        <dl class="arguments">
          {others.map(([name, value]) => (
            <>
              <dt>{visible(name)}</dt>
              <dd>{show(value)}</dd>
            </>
          ))}
        </dl>
      )}
    </>
  );
}
