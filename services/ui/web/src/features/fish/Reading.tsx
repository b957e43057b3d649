import { useEffect, useRef } from "preact/hooks";
import type { Cast, Hexagram, NajiaBranch, Phrase } from "../../api.gen";
import { language } from "../../kit";
import { Figure, Line } from "./Figure";
import { t } from "./messages";
import { say, scroll } from "./state";

const clauses = (advice: Phrase) =>
  say(advice)
    .split(/；|; /)
    .map((clause) => <p>{clause}</p>);

export function Reading({ cast }: { cast: Cast }) {
  const { primary, changed, nuclear, calendar: date, ti_yong: relation } = cast;
  // The button that had the focus is gone.
  const article = useRef<HTMLElement>(null);
  useEffect(() => article.current?.focus({ preventScroll: true }), []);
  return (
    <article class="reading" ref={article} tabIndex={-1}>
      {cast.question && <p class="reading-question verbatim">{cast.question}</p>}
      <div class="reading-figures">
        <Named title={t.nuclear} hexagram={nuclear} />
        <Named title={t.primary} hexagram={primary} moving={cast.moving} />
        {changed && <Named title={t.changed} hexagram={changed} />}
      </div>
      <p class="reading-moving muted">{t.moving(cast.moving ?? [])}</p>
      <p class="reading-text">{say(primary.reading)}</p>
      <dl class="reading-advice">
        <dt class="do">{t.do}</dt>
        <dd>{clauses(primary.do)}</dd>
        <dt>{t.dont}</dt>
        <dd>{clauses(primary.dont)}</dd>
      </dl>
      {changed && (
        <section>
          <h3>{t.leadsTo(language.value === "zh" ? changed.full_name : changed.english)}</h3>
          <p>{say(changed.reading)}</p>
        </section>
      )}
      <section>
        <h3>{t.texts}</h3>
        <dl class="reading-classic" lang="zh-CN">
          {[...(cast.texts ?? []), { label: t.image, text: primary.image }].map(({ label, text }) => (
            <>
              <dt>{label}</dt>
              <dd>{text}</dd>
            </>
          ))}
        </dl>
      </section>
      <section>
        <h3>{t.tiYong}</h3>
        <p>
          <span lang="zh-CN">
            {t.ti} {relation.ti.name + relation.ti.element} · {t.yong} {relation.yong.name + relation.yong.element} ·{" "}
            <b>{relation.relation}</b>
          </span>
          <br />
          {say(relation.meaning)}
        </p>
      </section>
      <section>
        <h3>{t.najia}</h3>
        <Chart cast={cast} />
      </section>
      <footer>
        {date && <p>{t.pillars(date.year, date.month, date.day, date.hour, date.xunkong)}</p>}
        <p>
          {date && `${t.lunar(date.lunar)} · `}
          {cast.at.slice(0, 16).replace("T", " ")}
        </p>
        <p>{t.circumstances(cast.question_length, cast.tosses?.join(" ") ?? "")}</p>
        <p>{t.forFun}</p>
        <button class="button" onClick={() => (scroll.value = "ask")}>
          {t.again}
        </button>
      </footer>
    </article>
  );
}

function Named({ title, hexagram, moving }: { title: string; hexagram: Hexagram; moving?: number[] | null }) {
  return (
    <figure data-primary={moving !== undefined}>
      <small>
        {title} · {hexagram.number}
      </small>
      <Figure lines={hexagram.lines} moving={moving} />
      <figcaption>
        <b lang="zh-CN">{hexagram.full_name}</b>
        <small>{language.value === "zh" ? hexagram.pinyin : hexagram.english}</small>
      </figcaption>
    </figure>
  );
}

const branch = (b?: NajiaBranch) => b && `${b.relation} ${b.ganzhi}${b.element}`;

function Chart({ cast: { najia, primary, changed } }: { cast: Cast }) {
  const rows = (najia.lines ?? []).map((line, i) => (
    <tr>
      <td class="muted">{line.spirit}</td>
      <td>{branch(line)}</td>
      <td>
        <Line yang={primary.lines?.[i] === 1} moving={!!line.changed} />
      </td>
      <td class="najia-place">{{ [najia.shi]: t.shi, [najia.ying]: t.ying }[i + 1]}</td>
      {changed && <td>{branch(line.changed)}</td>}
    </tr>
  ));
  return (
    <table class="najia" lang="zh-CN">
      <caption>{t.palace(najia.palace, najia.element, najia.stage)}</caption>
      <tbody>{rows.reverse()}</tbody>
    </table>
  );
}
