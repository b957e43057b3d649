import { Icon, Problem, Section, showPopup, useQuery, type LogEvent } from "../../kit";
import { t } from "./messages";
import { RuleDialog, RuleEntry } from "./Rules";
import { ScheduleDialog, ScheduleEntry } from "./Schedules";
import { Subscribers } from "./Subscribers";
import "./automation.css";

/** An open run shows its session's status, so that changes the lists too. */
const outdates = ({ type }: LogEvent) => /^(schedule|rule|approval|session|turn)\./.test(type);

const adder = (label: string, add: () => void) => (
  <button class="button" onClick={add}>
    <Icon name="plus" />
    {label}
  </button>
);

export function Automation() {
  const schedules = useQuery("schedule.list", {}, outdates);
  const rules = useQuery("rule.list", {}, outdates);
  const error = schedules.error ?? rules.error;
  return (
    <div class="sheet automation">
      <Problem text={error?.message} />
      {schedules.reply?.firing === false && <p class="note warn">{t.dormant}</p>}
      <Section title={t.schedules} aside={adder(t.newSchedule, () => showPopup(ScheduleDialog, {}))}>
        {schedules.reply?.schedules?.length === 0 && <p class="muted">{t.noSchedules}</p>}
        {schedules.reply?.schedules?.map((schedule) => (
          <ScheduleEntry key={schedule.name} schedule={schedule} />
        ))}
      </Section>
      <Section title={t.rules} aside={adder(t.newRule, () => showPopup(RuleDialog, {}))}>
        {rules.reply?.rules?.length === 0 && <p class="muted">{t.noRules}</p>}
        {rules.reply?.rules?.map((rule) => (
          <RuleEntry key={rule.name} rule={rule} />
        ))}
      </Section>
      <Subscribers />
    </div>
  );
}
