import { useState } from "preact/hooks";
import type { Preset } from "../../api.gen";
import { attempt, call, common, Dialog, Form, IconButton, Problem, showPopup, type PopupProps } from "../../kit";
import { useCurrent } from "./current";
import { edit } from "./Editor";
import { t } from "./messages";
import { Group, type SectionProps } from "./parts";

const fileOf = (name: string) => `presets/${name}.toml`;

const blank = `description = ""
# prompt = "Review the change for bugs."
# model = "deepseek-v4-pro"
# mode = "plan"
# tools = ["read", "g*", "shell"]
# without = ["web_*"]
`;

/** A preset that has no file of the user's is edited as a copy. JSON's strings and lists are TOML's too. */
const copyOf = (preset: Preset) =>
  (["description", "prompt", "model", "mode", "tools", "without"] as const)
    .map((key) => (preset[key] ? `${key} = ${JSON.stringify(preset[key])}\n` : ""))
    .join("");

export function Presets({ settings }: SectionProps) {
  const { reply, error } = useCurrent("preset.list");
  const add = (
    <button class="button" onClick={() => showPopup(NewPreset, {})}>
      {t.newPreset}
    </button>
  );
  return (
    <Group title={t.sections.presets} about={t.aboutPresets} actions={add}>
      <Problem text={error?.message} />
      <ul class="settings-list">
        {reply?.presets?.map((preset) => {
          const { name } = preset;
          const [own, standard] = [settings.presets?.includes(name), name === reply.default];
          return (
            <li key={name}>
              <div>
                <strong>{name}</strong>
                {standard && <span class="badge ok">{t.isDefault}</span>}
                {own && <span class="badge">{t.yours}</span>}
                <p class="muted">{common.aboutPreset(preset.description)}</p>
                {preset.tools && <p class="muted">{t.onlyTools(preset.tools.join(", "))}</p>}
                {preset.without && <p class="muted">{t.withoutTools(preset.without.join(", "))}</p>}
                <Problem text={preset.problem && common.brokenPreset(preset.problem)} />
              </div>
              {!standard && !preset.problem && (
                <button
                  class="button quiet"
                  onClick={() => attempt(call("settings.set", { values: { preset: name } }))}
                >
                  {t.makeDefault}
                </button>
              )}
              {own && (
                <IconButton icon="trash" label={t.remove(name)} onClick={() => showPopup(RemovePreset, { name })} />
              )}
              <IconButton
                icon="edit"
                label={t.editFile(name)}
                onClick={() => attempt(edit(fileOf(name), { template: copyOf(preset) }))}
              />
            </li>
          );
        })}
      </ul>
    </Group>
  );
}

function NewPreset({ onClose }: PopupProps) {
  const [name, setName] = useState("");
  return (
    <Dialog title={t.newPreset} onClose={onClose}>
      <Form action={t.next} onSubmit={() => edit(fileOf(name.trim()), { template: blank })} onClose={onClose}>
        <label>
          {t.presetName}
          <input class="input" required autofocus value={name} onInput={(e) => setName(e.currentTarget.value)} />
        </label>
      </Form>
    </Dialog>
  );
}

function RemovePreset({ name, onClose }: { name: string } & PopupProps) {
  const file = fileOf(name);
  const remove = async () =>
    call("settings.save", { file, text: "", version: (await call("settings.read", { file })).version });
  return (
    <Dialog title={t.remove(name)} onClose={onClose}>
      <Form action={t.delete} onSubmit={remove} onClose={onClose}>
        <p>{t.removeWarning(file)}</p>
      </Form>
    </Dialog>
  );
}
