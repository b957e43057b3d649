import { useState } from "preact/hooks";
import { format, Section, useQuery } from "../../kit";
import { Figure } from "../fish/Figure";
import { scroll } from "../fish/state";
import { t } from "./messages";

const firstCasts = 6;

export function Casts() {
  const casts = useQuery("oracle.list", {}, ({ type }) => /^(oracle|ledger)\./.test(type)).reply?.casts;
  const [all, setAll] = useState(false);
  const ask = (
    <button class="button" onClick={() => (scroll.value = "ask")}>
      {t.ask}
    </button>
  );
  return (
    <Section title={t.casts} aside={ask}>
      {casts?.length === 0 && <p class="empty">{t.noCasts}</p>}
      <ul class="ledger-casts">
        {casts?.slice(0, all ? undefined : firstCasts).map((cast) => (
          <li key={cast.id}>
            <button onClick={() => (scroll.value = cast)}>
              <Figure lines={cast.primary.lines} moving={cast.moving} />
              <b lang="zh-CN">
                {cast.primary.full_name}
                {cast.changed && ` → ${cast.changed.full_name}`}
              </b>
              <time dateTime={cast.at}>{format.when(cast.at)}</time>
              <span>{cast.question || t.noQuestion}</span>
            </button>
          </li>
        ))}
      </ul>
      {!all && casts && casts.length > firstCasts && (
        <button class="button quiet" onClick={() => setAll(true)}>
          {t.showMore}
        </button>
      )}
    </Section>
  );
}
