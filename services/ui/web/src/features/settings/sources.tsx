import { useState } from "preact/hooks";
import type { Source } from "../../api.gen";
import { attempt, call, CopyButton, Problem } from "../../kit";
import { useCurrent } from "./current";
import { EditButton } from "./Editor";
import { t } from "./messages";
import { Group } from "./parts";

const example = `{
  "mcpServers": {
    "docs": { "url": "https://example.com/mcp" },
    "mine": { "command": "npx", "args": ["-y", "PACKAGE"] }
  }
}`;

const tones = { idle: "", starting: "warn", ready: "ok", failed: "bad", disabled: "" };

export function Servers() {
  const { reply: list, error, refresh } = useCurrent("source.list");
  const [checks, setChecks] = useState(0);
  const servers = list?.sources?.filter(({ kind }) => kind !== "worker");

  async function check() {
    setChecks((n) => n + 1);
    try {
      await call("source.sync", { wait: true });
    } finally {
      refresh();
      setChecks((n) => n - 1);
    }
  }
  const actions = (
    <>
      <button class="button" disabled={checks > 0 || !servers?.length} onClick={() => attempt(check())}>
        {checks > 0 && <span class="spinner" />}
        {t.check}
      </button>
      <EditButton file="mcp.json" template={'{\n  "mcpServers": {\n  }\n}\n'} onSaved={() => attempt(check())} />
    </>
  );
  return (
    <Group title={t.sections.servers} about={t.aboutServers} actions={actions}>
      <Problem text={error?.message ?? (list?.problem && t.misconfigured(list.problem))} />
      <ul class="settings-list">
        {servers?.map((server) => (
          <Server key={server.name} server={server} />
        ))}
      </ul>
      {servers?.length === 0 && (
        <>
          <p>{t.noServers}</p>
          <pre class="settings-example">{example}</pre>
        </>
      )}
    </Group>
  );
}

function Server({ server: { name, kind, plugin, state, problem, tools } }: { server: Source }) {
  return (
    <li>
      <div>
        <strong>{name}</strong>
        <span class={`badge ${tones[state]}`}>{t.states[state]}</span>
        <p class="muted">{plugin ? `${kind} · ${t.fromPlugin(plugin)}` : kind}</p>
        {!!tools?.length && (
          <details>
            <summary>{t.toolCount(tools.length)}</summary>
            <code class="verbatim">{tools.join("\n")}</code>
          </details>
        )}
        {state !== "ready" && <Problem text={problem && t.notRunning(problem)} />}
      </div>
    </li>
  );
}

export function Plugins() {
  const { reply, error } = useCurrent("plugin.list");
  const sources = useCurrent("source.list").reply?.sources;
  function problemOf({ name, problem }: { name: string; problem?: string }) {
    const failure = sources?.find((s) => s.plugin === name && s.state === "failed")?.problem;
    return problem ? t.misconfigured(problem) : failure && t.notRunning(failure);
  }
  return (
    <Group title={t.sections.plugins} about={t.aboutPlugins}>
      <Command text="muyu plugin add FOLDER_OR_URL" />
      <Problem text={error?.message} />
      {reply?.plugins?.length === 0 && <p class="empty">{t.noPlugins}</p>}
      <ul class="settings-list">
        {reply?.plugins?.map((plugin) => (
          <li key={plugin.name}>
            <div>
              <strong>{plugin.name}</strong>
              {plugin.version && <span class="badge">{plugin.version}</span>}
              <p>{plugin.description}</p>
              <dl class="muted">
                {(Object.keys(t.brings) as (keyof typeof t.brings)[]).map(
                  (part) =>
                    plugin[part] && (
                      <div key={part}>
                        <dt>{t.brings[part]}</dt>
                        <dd>{[plugin[part]].flat().join(", ")}</dd>
                      </div>
                    ),
                )}
              </dl>
              <Problem text={problemOf(plugin)} />
              <Command text={`muyu plugin update ${plugin.name}`} />
              <Command text={`muyu plugin remove ${plugin.name}`} />
            </div>
          </li>
        ))}
      </ul>
    </Group>
  );
}

function Command({ text }: { text: string }) {
  return (
    <span class="settings-command">
      <code>{text}</code>
      <CopyButton text={text} />
    </span>
  );
}
