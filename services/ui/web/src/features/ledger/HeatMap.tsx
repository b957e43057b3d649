import type { LedgerReport } from "../../api.gen";
import { format, language, pageLink, route } from "../../kit";
import { lastDays } from "./figures";
import { t } from "./messages";
import "./charts.css";

export const weeks = 53;

const [cell, step, top, levels] = [13, 16, 18, 4];

/** A column for each week from Monday. A day leads to its own report. */
export function HeatMap({ report }: { report: LedgerReport }) {
  const daysThisWeek = new Date(report.date).getUTCDay() || 7;
  const days = lastDays(report.date, (weeks - 1) * 7 + daysThisWeek, report.rows);
  const most = Math.max(1, ...days.map(({ row }) => row?.merit ?? 0));
  const month = new Intl.DateTimeFormat(language.value, { month: "short", timeZone: "UTC" });
  const { query } = route.value;
  return (
    <>
      <div class="heat">
        <svg viewBox={`0 0 ${weeks * step} ${top + 7 * step}`} role="group" aria-label={t.year}>
          {days.map(({ date, row }, i) => {
            const [x, y] = [Math.floor(i / 7) * step, top + (i % 7) * step];
            // The root keeps one huge day from washing out the rest.
            const level = Math.ceil(Math.sqrt((row?.merit ?? 0) / most) * levels);
            const square = (
              <rect x={x} y={y} width={cell} height={cell} data-level={level} data-chosen={query.get("until") === date}>
                <title>{t.dayOf(date, format.number(row?.merit ?? 0), format.number(row?.calls ?? 0))}</title>
              </rect>
            );
            return (
              <g key={date}>
                {i % 7 === 0 && date.slice(8) <= "07" && i < (weeks - 1) * 7 && (
                  <text x={x} y={11}>
                    {month.format(new Date(date))}
                  </text>
                )}
                {row ? (
                  <a href={pageLink("ledger", { since: date, until: date, by: "session" })} tabindex={-1}>
                    {square}
                  </a>
                ) : (
                  square
                )}
              </g>
            );
          })}
        </svg>
      </div>
      <p class="heat-key" aria-hidden="true">
        {t.less}
        <svg viewBox={`0 0 ${(levels + 1) * step - 3} ${cell}`}>
          {Array.from({ length: levels + 1 }, (_, level) => (
            <rect x={level * step} width={cell} height={cell} data-level={level} />
          ))}
        </svg>
        {t.more}
      </p>
    </>
  );
}
