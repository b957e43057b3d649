import "./figure.css";

/** One line: whole for yang, broken for yin. */
export function Line({ yang, moving = false }: { yang: boolean; moving?: boolean }) {
  return <span class="yao" data-yang={yang} data-moving={moving} />;
}

/** A hexagram, drawn at the size of its font. Its lines come from the bottom up, and 1 is yang. */
export function Figure({ lines, moving }: { lines: number[] | null; moving?: number[] | null }) {
  return (
    <span class="gua" aria-hidden="true">
      {lines?.map((line, i) => (
        <Line yang={line === 1} moving={moving?.includes(i + 1)} />
      ))}
    </span>
  );
}
