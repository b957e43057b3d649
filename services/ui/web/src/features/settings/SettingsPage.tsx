import { pageLink, Problem, route } from "../../kit";
import { fishState } from "../fish/state";
import { Settings as FishSettings } from "../ledger/Settings";
import { useCurrent } from "./current";
import { EditButton } from "./Editor";
import { General, Providers, Web } from "./forms";
import { t } from "./messages";
import { Permissions } from "./Permissions";
import { Presets } from "./Presets";
import { Plugins, Servers } from "./sources";
import "../ledger/ledger.css";
import "./settings.css";

const sections = {
  general: General,
  providers: Providers,
  presets: Presets,
  permissions: Permissions,
  servers: Servers,
  plugins: Plugins,
  web: Web,
  fish: () => fishState.value && <FishSettings config={fishState.value.config} />,
};

const names = Object.keys(sections) as (keyof typeof sections)[];

export function SettingsPage() {
  const { reply: settings, error } = useCurrent("settings.show");
  const open = names.find((name) => name === route.value.query.get("section")) ?? "general";
  const View = sections[open];
  return (
    <div class="settings">
      <nav aria-label={t.sectionsLabel}>
        {names.map((name) => (
          <a key={name} href={pageLink("settings", { section: name })} aria-current={name === open && "page"}>
            {t.sections[name]}
          </a>
        ))}
      </nav>
      <div class="settings-body">
        <Problem text={error?.message} />
        {settings?.problem && (
          <div class="note bad settings-notice" role="alert">
            <p class="verbatim">
              <strong>{t.broken}</strong> {settings.problem}
            </p>
            <EditButton file="config.toml" />
          </div>
        )}
        {settings?.restart && (
          <p class="note warn" role="status">
            {t.restart(settings.restart.map((section) => `[${section}]`).join(" "))}
          </p>
        )}
        {settings && <View settings={settings} />}
      </div>
    </div>
  );
}
