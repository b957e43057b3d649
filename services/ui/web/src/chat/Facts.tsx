import type { Mode } from "../event.gen";
import { call } from "../stack/call";
import { useQuery } from "../stack/query";
import type { Spent } from "../stack/row";
import type { Session } from "../stack/session";
import { baseName, compact, dollars, percent } from "../text/format";
import { t } from "../text/messages";
import { Icon } from "../ui/Icon";
import { attempt } from "../ui/toast";

/** Describes the named model, or the user's default. A login changes what can be used. */
export function useModel(model?: string) {
  return useQuery("model.describe", { model }, ({ type }) => type.startsWith("login.")).reply;
}

/** The line under a session's composer. */
export function SessionFacts({ session }: { session: Session }) {
  const { start, mode, model: name, spent, context, contextLimit } = session.conversation.value;
  const model = useModel(name);
  const instructions = start?.body?.instructions;
  const used = contextLimit ? percent(context / contextLimit) : compact(context);
  return (
    <div class="facts">
      <ModePicker
        mode={mode}
        onChange={(next) => attempt(call("session.configure", { session: session.id, mode: next }))}
      />
      {mode !== "full" && <SandboxState ready={start?.data.sandbox ?? false} />}
      {model && !model.problem && <ModelName name={model.model} scripted={model.scripted} />}
      {model?.problem && (
        <span class="fact warn" title={model.problem}>
          {t.noModel}
        </span>
      )}
      {instructions && (
        <span class="fact" title={[t.instructions, ...instructions].join("\n")}>
          <Icon name="file" />
          {[...new Set(instructions.map(baseName))].join(", ")}
        </span>
      )}
      <span class="facts-spent">{[...spending(spent), ...(context ? [t.context(used)] : [])].join(" · ")}</span>
    </div>
  );
}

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
