import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Grouping, LedgerReport, LedgerRow } from "../../api.gen";
import { format, pageLink, Problem, route, Section, sessionLink, useQuery } from "../../kit";
import { outdatesLedger } from "../fish/state";
import { cost, rate, tokens } from "./figures";
import { t } from "./messages";
import { Tile } from "./Tile";

const groupings: Grouping[] = ["day", "project", "model", "session"];
const firstRows = 10;
const { number, compact, duration } = format;

/** The report for the range and the grouping that are in the URL. */
export function Work() {
  const { query } = route.value;
  const [since, until] = [query.get("since") ?? "", query.get("until") ?? ""];
  const by = groupings.find((grouping) => grouping === query.get("by")) ?? "day";
  const [limit, setLimit] = useState(firstRows);
  const { reply, error } = useQuery("ledger.report", { since, until, by, limit: limit + 1 }, outdatesLedger);
  // The last report stays while the next is on its way, so that the page does not jump.
  const shown = useRef(reply);
  const report = (shown.current = reply ?? shown.current);

  const ranges = (
    <nav class="tabs">
      {until && <a aria-current>{since === until ? until : `${since} – ${until}`}</a>}
      {Object.entries(t.ranges).map(([range, name]) => (
        <a href={pageLink("ledger", { since: range, by })} aria-current={!until && range === since}>
          {name}
        </a>
      ))}
    </nav>
  );
  const choices = (
    <nav class="tabs">
      {groupings.map((grouping) => (
        <a href={pageLink("ledger", { since, until, by: grouping })} aria-current={grouping === by}>
          {t.by[grouping]}
        </a>
      ))}
    </nav>
  );
  const rows = report?.rows ?? [];
  return (
    <>
      <Section title={t.work} aside={ranges}>
        <Problem text={error?.message} />
        {report && (rows.length ? <Totals report={report} /> : <p class="empty">{t.nothing}</p>)}
      </Section>
      {report && rows.length > 0 && (
        <Section title={t.breakdown} aside={choices}>
          <Breakdown by={report.by} rows={rows.slice(0, limit)} />
          {rows.length > limit && (
            <button class="button quiet" onClick={() => setLimit(limit * 5)}>
              {t.showMore}
            </button>
          )}
        </Section>
      )}
      {!!report?.tools?.length && (
        <Section title={t.tools}>
          <Tools rows={report.tools} />
        </Section>
      )}
      {!!report?.failures?.length && (
        <Section title={t.failures}>
          <ol class="ledger-failures">
            {report.failures.map(({ tool, code, exit, count }) => (
              <li>
                <code>{tool}</code>
                <span class="muted">
                  {code} {exit}
                </span>
                <b>{number(count)}</b>
              </li>
            ))}
          </ol>
        </Section>
      )}
    </>
  );
}

function Totals({ report: r }: { report: LedgerReport }) {
  const apart = r.denied + r.cancelled + r.unknown > 0 && t.apart(r.denied, r.cancelled, r.unknown);
  return (
    <dl class="ledger-tiles">
      <Tile label={t.calls} value={number(r.calls)} detail={apart} />
      <Tile
        label={t.tribulations}
        value={number(r.tribulations)}
        detail={r.calls > 0 && t.failing(rate(r.failure_rate, r.calls))}
      />
      <Tile
        label={t.tokens}
        value={compact(tokens(r))}
        detail={t.inOut(compact(r.prompt_tokens), compact(r.completion_tokens))}
      />
      <Tile label={t.cacheRate} value={rate(r.cache_rate, r.prompt_tokens)} />
      <Tile label={t.cost} value={cost(r)} detail={r.unpriced > 0 && t.unpriced(number(r.unpriced))} />
    </dl>
  );
}

interface TableProps {
  rows: LedgerRow[];
  heading: string;
  name: (row: LedgerRow) => ComponentChildren;
  /** After the calls and failures, which every table has. */
  columns: [string, (row: LedgerRow) => string][];
}

function Table({ rows, heading, name, columns }: TableProps) {
  const most = Math.max(1, ...rows.map((row) => row.calls));
  const share = (calls: number) => ({ width: `${(calls / most) * 100}%` });
  const all: TableProps["columns"] = [
    [t.calls, (row) => number(row.calls)],
    [t.failureRate, (row) => rate(row.failure_rate, row.calls)],
    ...columns,
  ];
  return (
    <div class="ledger-table">
      <table>
        <thead>
          <tr>
            <th>{heading}</th>
            <td />
            {all.map(([title]) => (
              <th>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.key}>
              <th scope="row" title={row.folder}>
                {row.key ? name(row) : t.none}
              </th>
              <td>
                <span class="ledger-bar">
                  <i style={share(row.calls - row.tribulations)} />
                  <i style={share(row.tribulations)} />
                </span>
              </td>
              {all.map(([, write]) => (
                <td>{write(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Breakdown({ by, rows }: { by: Grouping; rows: LedgerRow[] }) {
  const sessions = useQuery("session.list", { limit: by === "session" ? 1000 : 1 }).reply?.sessions;
  const name = ({ key, folder }: LedgerRow) => {
    const project = folder ? format.baseName(folder) : key;
    if (by !== "session") return project;
    return <a href={sessionLink(key)}>{sessions?.find((s) => s.session === key)?.title || project}</a>;
  };
  const columns: TableProps["columns"] = [
    [t.merit, (row) => number(row.merit)],
    [t.tokens, (row) => compact(tokens(row))],
    [t.cacheRate, (row) => rate(row.cache_rate, row.prompt_tokens)],
    [t.cost, cost],
  ];
  return <Table rows={rows} heading={t.by[by]} name={name} columns={columns} />;
}

function Tools({ rows }: { rows: LedgerRow[] }) {
  const time = (ms?: number) => (ms === undefined ? "–" : ms < 1 ? `< ${duration(1)}` : duration(ms));
  const columns: TableProps["columns"] = [
    ["p50", (row) => time(row.p50_ms)],
    ["p95", (row) => time(row.p95_ms)],
    [t.time, (row) => duration(row.tool_ms)],
  ];
  return <Table rows={rows} heading={t.by.tool} name={(row) => <code>{row.key}</code>} columns={columns} />;
}
