import type { RefObject, TextareaHTMLAttributes } from "preact";
import { useLayoutEffect } from "preact/hooks";

type Props = { box: RefObject<HTMLTextAreaElement | null>; value: string } & TextareaHTMLAttributes;

/** Grows with its text, and takes the focus when it appears, except where that would raise a keyboard. */
export function TextArea({ box, ...rest }: Props) {
  useLayoutEffect(() => {
    box.current?.setSelectionRange(rest.value.length, rest.value.length);
    if (matchMedia("(pointer: coarse)").matches) return;
    box.current?.focus();
  }, []);
  // A hidden copy of the text gives the height; no more of it is needed than fills the box.
  return (
    <div class="text-area" data-text={rest.value.slice(0, 4000) || rest.placeholder}>
      <textarea ref={box} rows={1} {...rest} />
    </div>
  );
}
