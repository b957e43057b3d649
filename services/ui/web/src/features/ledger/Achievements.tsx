import type { Achievement } from "../../api.gen";
import { format, Section } from "../../kit";
import { say } from "../fish/state";
import { t } from "./messages";

export function Achievements({ achievements }: { achievements: Achievement[] }) {
  const count = `${achievements.filter((a) => a.earned).length} / ${achievements.length}`;
  return (
    <Section title={t.achievements} aside={<span class="badge">{count}</span>}>
      <ul class="ledger-feats">
        {achievements.map(({ id, name, rule, goal, progress, earned }) => (
          <li key={id} data-earned={!!earned}>
            <span class="ledger-seal" lang="zh-CN" aria-hidden="true">
              {name.zh}
            </span>
            <b>{say(name)}</b>
            <span>{say(rule)}</span>
            <span>{earned ? earned.slice(0, 10) : `${format.compact(progress)} / ${format.compact(goal)}`}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
