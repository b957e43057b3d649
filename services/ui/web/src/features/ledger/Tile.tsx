export function Tile({ label, value, detail }: { label: string; value: string; detail?: string | false }) {
  return (
    <div>
      <dt>{label}</dt>
      <dd class="ledger-figure">{value}</dd>
      {detail && <dd>{detail}</dd>}
    </div>
  );
}
