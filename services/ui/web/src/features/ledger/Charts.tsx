import type { Figures, LedgerReport } from "../../api.gen";
import { format } from "../../kit";
import { lastDays, tokens, type Day } from "./figures";
import { t } from "./messages";
import "./charts.css";

export function Charts({ report }: { report: LedgerReport }) {
  const days = lastDays(report.date, 30, report.rows);
  return (
    <div class="charts">
      <Bars
        title={t.calls}
        days={days}
        write={format.compact}
        whole={(f) => f.calls}
        part={{ name: t.tribulations, of: (f) => f.tribulations }}
      />
      <Bars
        title={t.tokens}
        days={days}
        write={format.compact}
        whole={tokens}
        part={{ name: t.uncached, of: (f) => tokens(f) - f.cached_tokens }}
      />
      <Bars title={t.cost} days={days} write={(usd) => (usd ? format.dollars(usd) : "–")} whole={(f) => f.cost_usd} />
    </div>
  );
}

interface Props {
  title: string;
  days: Day[];
  write: (amount: number) => string;
  whole: (figures: Figures) => number;
  /** What of each bar is picked out. */
  part?: { name: string; of: (figures: Figures) => number };
}

function Bars({ title, days, write, whole, part }: Props) {
  const bars = days.map(({ date, row }) => ({ date, all: row ? whole(row) : 0, some: row && part ? part.of(row) : 0 }));
  const most = Math.max(...bars.map(({ all }) => all));
  const bar = (i: number, amount: number) => {
    const height = most && (Math.max(amount, 0) / most) * 100;
    return { x: i * 10 + 1, y: 100 - height, width: 8, height };
  };
  return (
    <figure class="chart">
      <figcaption>
        {title} <b>{write(bars.reduce((sum, { all }) => sum + all, 0))}</b>
        {part && <span class="chart-part">{part.name}</span>}
      </figcaption>
      <small>{write(most)}</small>
      <svg viewBox={`0 0 ${days.length * 10} 100`} preserveAspectRatio="none" role="img" aria-label={title}>
        {bars.map(({ date, all, some }, i) => (
          <g key={date}>
            <title>{`${date}: ${write(all)}${part ? ` (${part.name} ${write(some)})` : ""}`}</title>
            <rect class="chart-slot" x={i * 10} width={10} height={100} />
            <rect {...bar(i, all)} />
            <rect class="chart-some" {...bar(i, some)} />
          </g>
        ))}
      </svg>
      <small>
        <span>{days[0]?.date.slice(5)}</span>
        <span>{days.at(-1)?.date.slice(5)}</span>
      </small>
    </figure>
  );
}
