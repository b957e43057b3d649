import { format, Problem, Section, useQuery } from "../../kit";
import { fishState, outdatesLedger } from "../fish/state";
import { Achievements } from "./Achievements";
import { Casts } from "./Casts";
import { Charts } from "./Charts";
import { HeatMap, weeks } from "./HeatMap";
import { t } from "./messages";
import { Tile } from "./Tile";
import { Settings } from "./Settings";
import { Work } from "./Work";
import "./ledger.css";

export function Ledger() {
  const { reply: year, error } = useQuery("ledger.report", { since: `${weeks * 7}d` }, outdatesLedger);
  const config = fishState.value?.config;
  const { number } = format;
  return (
    <div class="sheet ledger">
      <Problem text={error?.message} />
      {year && (
        <>
          <dl class="ledger-tiles ledger-standing">
            <Tile
              label={t.today}
              value={number(year.today.merit)}
              detail={t.todays(number(year.today.calls), number(year.today.tribulations))}
            />
            <Tile label={t.total} value={number(year.total.merit)} />
            <Tile label={t.combo} value={number(year.combo)} detail={t.best(number(year.best_combo))} />
            <Tile label={t.streak} value={number(year.streak)} />
          </dl>
          <Section title={t.year}>
            <HeatMap report={year} />
          </Section>
          <Section title={t.month}>
            <Charts report={year} />
          </Section>
          <Work />
          <Achievements achievements={year.achievements ?? []} />
          <Casts />
          {config && <Settings config={config} />}
        </>
      )}
    </div>
  );
}
