// The line under a composer: what a session works with, and what it has used.

import type { ModelInfo, Preset } from "../api.gen";
import type { Mode } from "../event.gen";
import { call } from "../stack/call";
import { useQuery } from "../stack/query";
import type { Spent } from "../stack/row";
import type { Session } from "../stack/session";
import { baseName, compact, dollars, duration, percent } from "../text/format";
import { t } from "../text/messages";
import { Icon } from "../ui/Icon";
import { attempt } from "../ui/toast";
import { chooseBudget, chooseModel, setModel } from "./commands";

/** Describes the named model, or the user's default. A login changes what can be used. */
export function useModel(model?: string) {
  return useQuery("model.describe", { model }, ({ type }) => type.startsWith("login.")).reply;
}

export function SessionFacts({ session, model }: { session: Session; model?: ModelInfo }) {
  const { start, mode, queue, rows, budget, spent, context, contextLimit } = session.conversation.value;
  const configure = (to: { mode?: Mode; preset?: string }) =>
    attempt(call("session.configure", { session: session.id, ...to }));
  const { max_steps: steps, max_seconds: seconds, max_usd: usd } = budget;
  const limits = [steps && t.steps(steps), seconds && duration(seconds * 1000), usd && dollars(usd)].filter(Boolean);
  const used = contextLimit ? percent(context / contextLimit) : compact(context);
  return (
    <fieldset class="facts" disabled={!!start?.data.lineage}>
      <ModePicker mode={mode} onChange={(next) => configure({ mode: next })} />
      {start?.data.preset && queue.length + rows.length === 0 && (
        <UnbegunPreset name={start.data.preset} onChange={(preset) => configure({ preset })} />
      )}
      <ModelButton model={model} onClick={() => chooseModel(model?.model, setModel(session))} />
      {mode !== "full" && <SandboxState ready={start?.data.sandbox ?? false} />}
      <Instructions paths={start?.body?.instructions ?? []} />
      {limits.length > 0 && (
        <button class="fact" title={t.budget} onClick={() => chooseBudget(session)}>
          <Icon name="clock" />
          {limits.join(", ")}
        </button>
      )}
      <span class="facts-spent">{[...spending(spent), ...(context ? [t.context(used)] : [])].join(" · ")}</span>
    </fieldset>
  );
}

interface PickerProps<T> {
  label: string;
  value: T;
  options: { value: T; name: string; hint: string; disabled?: boolean }[];
  onChange: (value: T) => void;
}

function Picker<T extends string>({ label, value, options, onChange }: PickerProps<T>) {
  return (
    <select
      class="picker"
      aria-label={label}
      title={`${label}: ${options.find((option) => option.value === value)?.hint ?? value}`}
      data-value={value}
      value={value}
      onChange={({ currentTarget: select }) => {
        const chosen = select.value as T;
        // It shows what is in force, never what the server may yet refuse.
        select.value = value;
        onChange(chosen);
      }}
    >
      {options.map(({ name, hint, ...rest }) => (
        <option title={hint} {...rest}>
          {name}
        </option>
      ))}
    </select>
  );
}

export const modes: Mode[] = ["plan", "ask", "auto", "full"];

export function ModePicker({ mode, onChange }: { mode: Mode; onChange: (mode: Mode) => void }) {
  const options = modes.map((value) => ({ value, name: t.modes[value], hint: t.modeHints[value] }));
  return <Picker label={t.mode} value={mode} options={options} onChange={onChange} />;
}

interface PresetProps {
  name: string;
  onChange: (name: string) => void;
}

export function PresetPicker({ name, presets, onChange }: PresetProps & { presets: Preset[] }) {
  const options = presets.map((p) => ({
    value: p.name,
    name: p.name,
    hint: p.problem ? t.brokenPreset(p.problem) : t.aboutPreset(p.description),
    disabled: !!p.problem,
  }));
  return <Picker label={t.preset} value={name} options={options} onChange={onChange} />;
}

function UnbegunPreset(props: PresetProps) {
  const presets = useQuery("preset.list", {}).reply?.presets;
  return presets && <PresetPicker presets={presets} {...props} />;
}

export function ModelButton({ model, onClick }: { model?: ModelInfo; onClick: () => void }) {
  return (
    <button
      class={model?.scripted || model?.problem ? "fact warn" : "fact"}
      title={model?.problem ?? t.chooseModel}
      onClick={onClick}
    >
      <Icon name="model" />
      {model?.problem ? t.noModel : model?.scripted ? t.scripted : (model?.model ?? t.model)}
    </button>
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

export function Instructions({ paths }: { paths: string[] }) {
  const [first, ...others] = paths;
  if (!first) return null;
  return (
    <span class="fact" title={[t.instructions, ...paths].join("\n")}>
      <Icon name="file" />
      {baseName(first)}
      {others.length > 0 && ` +${others.length}`}
    </span>
  );
}

/** The cost and the cache rate, as far as they are known. */
export function spending({ cost, cached, prompt }: Spent): string[] {
  return [cost !== undefined && dollars(cost), prompt > 0 && t.cache(percent(cached / prompt))].filter(
    (s) => s !== false,
  );
}
