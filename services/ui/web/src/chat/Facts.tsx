import type { Mode } from "../event.gen";
import type { Spent } from "../stack/row";
import { dollars, percent } from "../text/format";
import { t } from "../text/messages";
import { Icon } from "../ui/Icon";

export function ModePicker({ mode, onChange }: { mode: Mode; onChange: (mode: Mode) => void }) {
  return (
    <select
      class="mode"
      aria-label={t.mode}
      title={t.modeHints[mode]}
      data-mode={mode}
      value={mode}
      onChange={({ currentTarget: select }) => {
        const chosen = select.value as Mode;
        // It shows the mode in force, never one that the server may yet refuse.
        select.value = mode;
        onChange(chosen);
      }}
    >
      {Object.entries(t.modes).map(([value, name]) => (
        <option value={value} title={t.modeHints[value as Mode]}>
          {name}
        </option>
      ))}
    </select>
  );
}

export function SandboxState({ ready }: { ready: boolean }) {
  return (
    <span class="fact">
      <Icon name={ready ? "shield" : "alert"} />
      {ready ? t.sandboxed : t.unsandboxed}
    </span>
  );
}

export function ModelName({ name, scripted }: { name: string; scripted?: boolean }) {
  return (
    <span class={scripted ? "fact warn" : "fact"} title={t.model}>
      <Icon name="model" />
      {scripted ? t.scripted : name}
    </span>
  );
}

/** The cost and the cache rate, as far as they are known. */
export function spending({ cost, cached, prompt }: Spent): string[] {
  return [cost !== undefined && dollars(cost), prompt > 0 && t.cache(percent(cached / prompt))].filter(
    (s) => s !== false,
  );
}
