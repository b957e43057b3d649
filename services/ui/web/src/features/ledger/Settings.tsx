import { useEffect, useState } from "preact/hooks";
import type { FishChanges, FishSettings } from "../../api.gen";
import type { Corner } from "../../event.gen";
import { attempt, call, Dialog, Form, Section } from "../../kit";
import { knock } from "../fish/sound";
import { dragged } from "../fish/state";
import { t } from "./messages";

const keys = <T extends object>(table: T) => Object.keys(table) as (keyof T & string)[];

export function Settings({ config }: { config: FishSettings }) {
  const [confirming, setConfirming] = useState(false);
  const close = () => setConfirming(false);
  const change = (changes: FishChanges) => attempt(call("fish.configure", changes));
  const automatic = config.enabled && config.autoStrike;
  const reset = (
    <button class="button" onClick={() => setConfirming(true)}>
      {t.reset}
    </button>
  );
  return (
    <Section title={t.settings} aside={reset}>
      <div class="ledger-settings">
        <div>
          {keys(t.switches).map((key) => (
            <Switch
              label={t.switches[key]}
              on={config[key]}
              disabled={key === "soundAuto" ? !automatic : key !== "enabled" && !config.enabled}
              onChange={(on) => change({ [key]: on })}
            />
          ))}
        </div>
        <fieldset disabled={!automatic}>
          <legend>{t.strikeFor}</legend>
          {keys(t.categories).map((key) => (
            <Switch
              label={t.categories[key]}
              on={config.categories[key]}
              onChange={(on) => change({ categories: { [key]: on } })}
            />
          ))}
        </fieldset>
        <fieldset disabled={!config.enabled}>
          <Volume volume={config.volume} onChange={(volume) => change({ volume })} />
          <label>
            {t.corner}
            <select
              class="input"
              value={config.corner}
              onChange={({ currentTarget: { value } }) => {
                dragged.value = { corner: "", x: 0, y: 0 };
                change({ corner: value as Corner });
              }}
            >
              {keys(t.corners).map((corner) => (
                <option value={corner}>{t.corners[corner]}</option>
              ))}
            </select>
          </label>
        </fieldset>
      </div>
      {confirming && (
        <Dialog title={t.reset} onClose={close}>
          <Form action={t.reset} onSubmit={() => call("fish.reset", { confirm: "reset" })} onClose={close}>
            <p>{t.resetWarning}</p>
          </Form>
        </Dialog>
      )}
    </Section>
  );
}

interface SwitchProps {
  label: string;
  on: boolean;
  disabled?: boolean;
  onChange: (on: boolean) => void;
}

function Switch({ label, on, disabled, onChange }: SwitchProps) {
  return (
    <label>
      <input type="checkbox" checked={on} disabled={disabled} onChange={(e) => onChange(e.currentTarget.checked)} />
      {label}
    </label>
  );
}

function Volume({ volume, onChange }: { volume: number; onChange: (volume: number) => void }) {
  // Held here, or the page being drawn again would snatch the slider back in mid-drag.
  const [slid, setSlid] = useState(volume);
  useEffect(() => setSlid(volume), [volume]);
  return (
    <label>
      {t.volume}
      <input
        type="range"
        max={1}
        step={0.05}
        value={slid}
        onInput={(e) => setSlid(e.currentTarget.valueAsNumber)}
        onChange={({ currentTarget: { valueAsNumber } }) => {
          knock("manual", 1, valueAsNumber);
          onChange(valueAsNumber);
        }}
      />
    </label>
  );
}
