import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useState } from "preact/hooks";
import { composing } from "./keys";
import { Problem } from "./Problem";

export interface Choice {
  key: string;
  content: ComponentChildren;
  pick: () => void;
}

/** A list that is steered from a text box: spread `box` on it, call `onKeyDown` for its keys, and draw `list`. */
export function useChoices(label: string, choices: Choice[]) {
  const id = useId();
  const [key, setKey] = useState<string>();
  const at = Math.max(
    0,
    choices.findIndex((choice) => choice.key === key),
  );
  const active = choices.length > 0 ? `${id}-${at}` : undefined;
  useLayoutEffect(() => {
    if (active) document.getElementById(active)?.scrollIntoView({ block: "nearest" });
  }, [active]);

  /** Reports whether it took the key. */
  function onKeyDown(event: KeyboardEvent): boolean {
    if (!active || composing(event) || event.shiftKey) return false;
    if (event.key === "Enter") choices[at]?.pick();
    else if (event.key === "ArrowDown") setKey(choices[(at + 1) % choices.length]?.key);
    else if (event.key === "ArrowUp") setKey(choices.at(at - 1)?.key);
    else return false;
    event.preventDefault();
    return true;
  }

  const list = active && (
    <div id={id} class="choices" role="listbox" aria-label={label} onMouseDown={(event) => event.preventDefault()}>
      {choices.map((choice, i) => (
        <div
          key={choice.key}
          id={`${id}-${i}`}
          class="choice"
          role="option"
          aria-selected={i === at}
          onClick={choice.pick}
        >
          {choice.content}
        </div>
      ))}
    </div>
  );
  return { list, onKeyDown, box: { "aria-controls": active && id, "aria-activedescendant": active } };
}

interface FinderBoxProps {
  choices: ReturnType<typeof useChoices>;
  label: string;
  onType: (text: string) => void;
  failure: { message: string } | undefined;
}

/** The box at the top of a dialog that narrows its choices, and why they could not be fetched. */
export function FinderBox({ choices: { list, box, onKeyDown }, label, onType, failure }: FinderBoxProps) {
  return (
    <>
      <input
        {...box}
        role="combobox"
        aria-expanded={!!list}
        class="input"
        autofocus
        spellcheck={false}
        aria-label={label}
        placeholder={label}
        onInput={(event) => onType(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <Problem text={failure?.message} />
    </>
  );
}
