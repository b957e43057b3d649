import type { Mode, Rule } from "../../event.gen";
import { useQuery } from "../../kit";
import { t } from "./messages";

type Task = Pick<Rule, "prompt" | "cwd" | "preset" | "mode" | "model" | "budget">;

interface FieldProps {
  label: string;
  name: string;
  value?: string | number;
  placeholder?: string;
  required?: boolean;
  readOnly?: boolean;
  numeric?: boolean;
}

export function Field({ label, value, numeric, ...rest }: FieldProps) {
  const props = { class: "input", autocomplete: "off", defaultValue: value?.toString(), ...rest };
  return (
    <label>
      {label}
      {numeric ? <input type="number" min={0} step="any" {...props} /> : <input {...props} />}
    </label>
  );
}

export function Words({ label, name, value }: { label: string; name: string; value?: string }) {
  return (
    <label>
      {label}
      <textarea class="input" name={name} rows={3} required defaultValue={value} />
    </label>
  );
}

/** Offers the folder that was last worked in. */
export function Folder({ cwd }: { cwd?: string }) {
  const last = useQuery("session.list", { limit: 1 }).reply?.sessions?.[0]?.cwd;
  return <Field label={t.folder} name="cwd" value={cwd ?? last} required />;
}

const limits = ["max_steps", "max_seconds", "max_usd"] as const;

export function Terms({ task }: { task?: Task }) {
  return (
    <div class="automation-fields">
      <Field label={t.preset} name="preset" value={task?.preset} placeholder={t.byDefault} />
      <label>
        {t.mode}
        <select class="input" name="mode">
          <option value="">{t.byDefault}</option>
          {Object.entries(t.modes).map(([mode, label]) => (
            <option value={mode} selected={mode === task?.mode}>
              {label}
            </option>
          ))}
        </select>
      </label>
      <Field label={t.model} name="model" value={task?.model} placeholder={t.byDefault} />
      {limits.map((limit) => (
        <Field label={t.limits[limit]} name={limit} value={task?.budget?.[limit]} placeholder={t.byDefault} numeric />
      ))}
    </div>
  );
}

export const text = (fields: FormData, name: string) => (fields.get(name) as string | null) ?? "";

export const readTask = (fields: FormData): Task => ({
  prompt: text(fields, "prompt"),
  cwd: text(fields, "cwd").trim(),
  preset: text(fields, "preset").trim(),
  mode: (text(fields, "mode") || undefined) as Mode | undefined,
  model: text(fields, "model").trim(),
  budget: Object.fromEntries(limits.map((limit) => [limit, Number(fields.get(limit))])),
});
