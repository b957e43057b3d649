import { useRef } from "preact/hooks";
import type { SessionList } from "../api.gen";
import { chooseModel } from "../chat/commands";
import { Composer } from "../chat/Composer";
import { deliver, type Outgoing } from "../chat/deliver";
import { Instructions, ModelButton, ModePicker, modes, PresetPicker, SandboxState, useModel } from "../chat/Facts";
import { call } from "../stack/call";
import { useQuery } from "../stack/query";
import { t } from "../text/messages";
import { Icon } from "../ui/Icon";
import { Problem } from "../ui/Problem";
import { useSettled } from "../ui/settled";
import { Bar } from "./Bar";
import { FirstRun } from "./features";
import { amend, navigate, route, sessionLink } from "./route";
import "./start.css";

async function digest(text: string) {
  const words = new BigUint64Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)), 0, 2);
  return Array.from(words, (word) => word.toString(36)).join("");
}

export function Start({ list }: { list?: SessionList }) {
  // The choices are in the address, so that a draft comes back from a reload with them.
  const { query } = route.value;
  const typed = query.get("folder") ?? undefined;
  const chosen = {
    mode: modes.find((mode) => mode === query.get("mode")),
    preset: query.get("preset") ?? undefined,
    model: { name: query.get("model") ?? undefined },
  };
  // Windows' "Copy as path" puts quotes around it.
  const folder = typed?.trim().replace(/^"(.*)"$/, "$1");
  const settled = { cwd: useSettled(folder) };
  const { reply: workspace, error } = useQuery("workspace.inspect", settled);
  const guidance = useQuery("workspace.guidance", settled);
  const presets = useQuery("preset.list", {}).reply;
  const preset = presets?.presets?.find(({ name }) => name === (chosen.preset ?? presets.default.toLowerCase()));
  const model = useModel(chosen.model.name ?? preset?.model);
  const mode = chosen.mode ?? preset?.mode ?? (presets && list?.mode);
  const problem = (error ?? guidance.error)?.message ?? (preset?.problem && t.brokenPreset(preset.problem));
  const recent = [...new Set(list?.sessions?.map((s) => s.cwd))].slice(0, 12);
  // One id for each set of choices, so that sending again after a failure starts no second session.
  const ids = useRef(new Map<string, string>()).current;

  async function takeModel(name: string) {
    await call("model.describe", { model: name });
    amend("model", name);
  }

  async function start(message: Outgoing) {
    const { cwd } = await call("workspace.inspect", { cwd: folder });
    const key = JSON.stringify([cwd, chosen]);
    const session = ids.get(key) ?? (await digest(message.id + key)); // the message keeps its id over a reload
    ids.set(key, session);
    await call("session.start", { session, cwd, ...chosen });
    await deliver(session, message);
    navigate(sessionLink(session));
  }

  return (
    <main class="main">
      <Bar title={t.newSession} />
      <div class="page">
        <div class="start">
          <h2>{t.startTitle}</h2>
          <label class="start-folder">
            <Icon name="folder" />
            <input
              aria-label={t.folder}
              aria-invalid={!!error}
              list="recent-folders"
              spellcheck={false}
              placeholder={workspace?.cwd}
              value={typed ?? workspace?.cwd ?? ""}
              onInput={(event) => amend("folder", event.currentTarget.value)}
            />
            {workspace?.branch && (
              <span class="fact" title={t.branch}>
                <Icon name="branch" />
                {workspace.branch}
              </span>
            )}
          </label>
          <datalist id="recent-folders">
            {recent.map((cwd) => (
              <option value={cwd} />
            ))}
          </datalist>
          <Composer cwd={workspace?.cwd} model={model} onSend={start} />
          <div class="facts">
            {mode && <ModePicker mode={mode} onChange={(next) => amend("mode", next)} />}
            {preset && (
              <PresetPicker
                name={preset.name}
                presets={presets?.presets ?? []}
                onChange={(name) => amend("preset", name)}
              />
            )}
            <ModelButton model={model} onClick={() => chooseModel(model?.model, takeModel)} />
            {workspace && <SandboxState ready={workspace.sandbox} />}
            <Instructions paths={guidance.reply?.instructions?.map(({ path }) => path) ?? []} />
          </div>
          <div class="start-notes">
            <Problem text={problem} />
            {mode && workspace && <p>{mode === "auto" && !workspace.sandbox ? t.autoUnconfined : t.modeHints[mode]}</p>}
            {mode !== "full" && workspace?.gaps?.map((gap) => <p>{gap}</p>)}
            {model?.problem && (
              <>
                {FirstRun ? (
                  <FirstRun problem={model.problem} />
                ) : (
                  <div class="note warn">
                    <strong>{t.noModel}</strong>
                    <p>{model.problem}</p>
                  </div>
                )}
                <p>{t.withoutModel}</p>
              </>
            )}
          </div>
        </div>
      </div>
    </main>
  );
}
