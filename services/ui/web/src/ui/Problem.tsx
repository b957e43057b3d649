/** Says what went wrong, if anything did. */
export function Problem({ text }: { text: string | undefined }) {
  return text ? (
    <p class="note bad verbatim" role="alert">
      {text}
    </p>
  ) : null;
}
