import { useId, useLayoutEffect, useState } from "preact/hooks";
import { call, Icon, Problem } from "../../kit";
import { t } from "./messages";
import type { SectionProps } from "./parts";

type Key = keyof typeof t.fields;

interface Props extends SectionProps {
  name: Key;
  /** In place of the field's own. */
  hint?: string;
  /** What an empty box means, where the default value does not say. */
  empty?: string;
  /** Labels by value, and the value to show while the file names none. */
  choice?: { options: [string, string][]; otherwise?: string };
  suggestions?: string[];
}

const written = (value: unknown) => (Array.isArray(value) ? value.join(", ") : String(value));

/** Reads a box as a value of the same type as `like`. What is no number is left for the server to refuse. */
function read(text: string, like: unknown): unknown {
  if (!text) return null;
  if (Array.isArray(like)) return text.split(/[\s,，、]+/).filter(Boolean);
  return typeof like === "number" && Number.isFinite(Number(text)) ? Number(text) : text;
}

/** One key of config.toml, saved as soon as it is changed. An empty box removes the key. */
export function Field({ settings, name, hint, empty, choice, suggestions }: Props) {
  const id = useId();
  const [value, standard] = [settings.values?.[name], settings.defaults?.[name]];
  const stored = written(value);
  const [draft, setDraft] = useState<string>();
  const [outcome, setOutcome] = useState<"saved" | Error>();
  // An ordinary effect comes a frame late, and would wipe what was typed in that frame.
  useLayoutEffect(() => setDraft(undefined), [stored]);

  function save(text: string, to: unknown) {
    setDraft(text);
    setOutcome(undefined);
    call("settings.set", { values: { [name]: to } }).then(
      () => setOutcome("saved"),
      (error: unknown) => {
        setOutcome(error as Error);
        // Typed text stays to be corrected, but a list or a tick must show what is in force.
        if (choice || typeof standard === "boolean") setDraft(undefined);
      },
    );
  }

  const shown = draft ?? stored;
  const shared = { id, "aria-describedby": `${id}-hint`, "aria-invalid": outcome instanceof Error };
  let control;
  if (choice) {
    const chosen = shown.toLowerCase() || (choice.otherwise ?? "");
    control = (
      <select {...shared} class="input" value={chosen} onChange={({ currentTarget: { value } }) => save(value, value)}>
        {[...new Map([...choice.options, [chosen, new Map(choice.options).get(chosen) ?? chosen]])].map(
          ([option, label]) => (
            <option key={option} value={option}>
              {label}
            </option>
          ),
        )}
      </select>
    );
  } else if (typeof standard === "boolean") {
    control = (
      <input
        {...shared}
        type="checkbox"
        checked={shown === "true"}
        onChange={({ currentTarget: { checked } }) => save(String(checked), checked)}
      />
    );
  } else {
    control = (
      <input
        {...shared}
        class="input"
        inputMode={typeof standard === "number" ? "decimal" : "text"}
        list={suggestions && `${id}-list`}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        placeholder={empty ?? written(standard)}
        value={draft ?? (stored === written(standard) ? "" : stored)}
        onInput={({ currentTarget: { value } }) => {
          setDraft(value);
          setOutcome(undefined);
        }}
        onChange={({ currentTarget: { value } }) => save(value, read(value.trim(), standard))}
      />
    );
  }
  return (
    <div class="settings-field">
      <div>
        <label for={id}>{t.fields[name][0]}</label>
        <span class="ok" role="status">
          {outcome === "saved" && (
            <>
              <Icon name="check" /> {t.saved}
            </>
          )}
        </span>
        <p id={`${id}-hint`} class="muted">
          {hint ?? t.fields[name][1]}
        </p>
      </div>
      {control}
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map((suggestion) => (
            <option key={suggestion} value={suggestion} />
          ))}
        </datalist>
      )}
      {outcome instanceof Error && <Problem text={outcome.message} />}
    </div>
  );
}
