import { ExternalLink, format, type CardProps } from "../../kit";
import { pageOf, type Fetched } from "./data";
import { t } from "./messages";
import { ModelText } from "./ModelText";

export function PageCard({ call }: CardProps) {
  if (!call.result) return <p class="card-note">{t.fetching}</p>;
  const page = pageOf(call);
  // An address that never answered may be one that the guard refused, so it is not made a link.
  return (
    <>
      {page?.status && <Heading page={page} status={page.status} />}
      <ModelText text={call.result.output} open />
    </>
  );
}

function Heading({ page, status }: { page: Fetched; status: number }) {
  const { number, visible } = format;
  const end = page.next_offset ?? page.chars;
  const facts = [
    page.content_type,
    t.bytes(number(page.bytes)),
    end - page.offset < page.chars && t.part(number(page.offset), number(end), number(page.chars)),
    page.proxied && t.proxied,
  ];
  return (
    <>
      <div class="web-page">
        {page.title && <strong>{page.title}</strong>}
        <cite class="web-address">
          <ExternalLink href={page.final_url}>{visible(page.final_url)}</ExternalLink>
        </cite>
        {page.url !== page.final_url && (
          <span class="web-address">
            {t.redirected} {visible(page.url)}
          </span>
        )}
      </div>
      <ul class="web-facts">
        <li class="badge" data-kind={status < 300 ? "ok" : "failed"}>
          HTTP {status}
        </li>
        {facts.map((fact) => fact && <li class="badge">{fact}</li>)}
        {page.truncated && (
          <li class="badge" data-kind="truncated">
            {t.truncated}
          </li>
        )}
      </ul>
    </>
  );
}
