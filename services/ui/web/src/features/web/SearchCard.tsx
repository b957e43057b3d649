import { ExternalLink, format, type CardProps } from "../../kit";
import { answerOf, engineName, type Attempt } from "./data";
import { t } from "./messages";
import { ModelText } from "./ModelText";

export function SearchCard({ call }: CardProps) {
  if (!call.result) return <p class="card-note">{t.searching}</p>;
  const answer = answerOf(call);
  if (!answer) return <ModelText text={call.result.output} open />;
  return (
    <>
      <ul class="web-facts" aria-label={t.engines}>
        {answer.attempts.map((attempt) => (
          <li class="badge" data-kind={attempt.kind} title={attempt.detail}>
            {describe(attempt)}
          </li>
        ))}
        {answer.cached && <li class="badge">{t.cached}</li>}
      </ul>
      {answer.kind === "off_topic" && <p class="web-doubt note warn">{t.doubtful}</p>}
      {answer.results.length > 0 && (
        <ol class="web-sources" aria-label={t.sources} tabIndex={0}>
          {answer.results.map(({ title, url, snippet }) => (
            <li>
              <ExternalLink href={url}>{title || url}</ExternalLink>
              <cite class="web-address">{format.visible(url)}</cite>
              <p>{snippet}</p>
            </li>
          ))}
        </ol>
      )}
      <ModelText text={call.result.output} open={answer.results.length === 0} />
    </>
  );
}

function describe({ engine, kind, skipped, rest_s }: Attempt): string {
  const rest = kind === "blocked" && rest_s ? t.rests(Math.ceil(rest_s / 60)) : "";
  return [engineName(engine), t.kinds[kind], skipped && t.skipped, rest].filter(Boolean).join(" · ");
}
