import type { Mode } from "../../event.gen";
import { common, useQuery, type LogEvent } from "../../kit";
import { Logins } from "../login/Logins";
import { useCurrent } from "./current";
import { EditButton } from "./Editor";
import { Field } from "./Field";
import { t } from "./messages";
import { Group, saved, type SectionProps } from "./parts";

const changesModels = (event: LogEvent) => saved(event) || event.type === "login.changed";

export function General({ settings }: SectionProps) {
  const models = useQuery("model.list", {}, changesModels).reply?.models ?? [];
  const model = useQuery("model.describe", {}, changesModels).reply;
  const presets = useCurrent("preset.list").reply;
  const usable = presets?.presets?.filter(({ problem }) => !problem) ?? [];
  return (
    <>
      <Group title={t.defaults} about={t.aboutDefaults}>
        <Field
          settings={settings}
          name="mode"
          hint={common.modeHints[settings.values?.mode as Mode]}
          choice={{ options: Object.entries(common.modes) }}
        />
        <Field
          settings={settings}
          name="model"
          hint={model && (model.problem ? t.cannotWork(model.model, model.problem) : t.inUse(model.model))}
          empty={t.automatic}
          suggestions={models.filter(({ problem }) => !problem).map((info) => info.model)}
        />
        <Field
          settings={settings}
          name="preset"
          hint={common.aboutPreset(usable.find(({ name }) => name === presets?.default)?.description ?? "")}
          choice={{ options: usable.map(({ name }) => [name, name]), otherwise: presets?.default }}
        />
      </Group>
      <Group title={t.budget} about={t.aboutBudget}>
        <Field settings={settings} name="budget.max_steps" empty={t.noLimit} />
        <Field settings={settings} name="budget.max_seconds" empty={t.noLimit} />
        <Field settings={settings} name="budget.max_usd" empty={t.noLimit} />
        <Field settings={settings} name="budget.max_repeats" />
      </Group>
      <Group title={t.others} about={t.aboutOthers} actions={<EditButton file="config.toml" />} />
    </>
  );
}

export function Providers({ settings }: SectionProps) {
  return (
    <>
      <Logins />
      <Group title={t.requests} about={t.aboutRequests}>
        <Field settings={settings} name="adapter.max_tokens" empty={t.providersOwn} />
        <Field settings={settings} name="adapter.retries" />
        <Field settings={settings} name="adapter.idle_timeout_s" />
      </Group>
      <Group title={t.ownProviders} about={t.aboutOwnProviders} actions={<EditButton file="config.toml" />}>
        <pre class="settings-example">{providerExample}</pre>
      </Group>
    </>
  );
}

const providerExample = `[providers.ollama.models.qwen3]
context = 32768
protocol = "text"`;

export function Web({ settings }: SectionProps) {
  const usual = `${settings.values?.["web.searxng_url"] ? "searxng, " : ""}duckduckgo, bing, mojeek`;
  return (
    <>
      <Group title={t.search} about={t.aboutSearch}>
        <Field settings={settings} name="web.engines" empty={usual} />
        <Field settings={settings} name="web.searxng_url" empty={t.none} />
      </Group>
      <Group title={t.fetch} about={t.aboutFetch}>
        <Field settings={settings} name="web.allow_hosts" empty={t.none} />
        <Field settings={settings} name="web.allow_fake_ip" />
        <Field settings={settings} name="web.fetch_timeout_ms" />
        <Field settings={settings} name="web.body_cap_chars" />
        <Field settings={settings} name="web.user_agent" />
      </Group>
    </>
  );
}
