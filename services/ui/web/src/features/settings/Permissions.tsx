import { useState } from "preact/hooks";
import { attempt, call, format, Problem, useQuery, type LogEvent } from "../../kit";
import { t } from "./messages";
import { Group } from "./parts";

const changesRules = ({ type }: LogEvent) => /^(permission|approval)\.|^session\.deleted/.test(type);

export function Permissions() {
  const recent = useQuery("session.list", { limit: 1000 }).reply;
  const archived = useQuery("session.list", { limit: 1000, archived: true }).reply;
  const folders = [...new Set([recent, archived].flatMap((list) => list?.sessions?.map(({ cwd }) => cwd) ?? []))];
  const [chosen, setChosen] = useState<string>();
  const cwd = chosen ?? folders[0];
  const { reply, error } = useQuery("permission.list", cwd ? { cwd } : undefined, changesRules);
  return (
    <Group title={t.rules} about={t.aboutRules}>
      {cwd && (
        <label class="settings-folder">
          {t.folder}
          <select class="input" value={cwd} onChange={(e) => setChosen(e.currentTarget.value)}>
            {folders.map((folder) => (
              <option key={folder}>{folder}</option>
            ))}
          </select>
        </label>
      )}
      <Problem text={error?.message} />
      {(cwd ? reply?.rules?.length === 0 : archived) && <p class="empty">{t.noRules}</p>}
      {cwd && (
        <ul class="settings-list">
          {reply?.rules?.map((rule) => (
            <li key={rule}>
              <div>
                <code class="verbatim">{format.visible(rule)}</code>
              </div>
              <button
                class="button"
                aria-label={`${t.revoke}: ${rule}`}
                onClick={() => attempt(call("permission.revoke", { cwd, rule }))}
              >
                {t.revoke}
              </button>
            </li>
          ))}
        </ul>
      )}
    </Group>
  );
}
