import { Output, sessionLink, type CardProps } from "../../kit";
import { writtenBy } from "./data";
import { Patch } from "./Patch";
import { t } from "./messages";

/** The diff that a write or an edit made; until then, or if it failed, what it asked for. */
export function ChangeCard({ call, session }: CardProps) {
  const written = writtenBy(call);
  if (!written) {
    const marked = (sign: string, text: unknown) =>
      typeof text === "string" ? `${sign}${text.replace(/\n$/, "").replaceAll("\n", `\n${sign}`)}\n` : "";
    const asked = marked("-", call.args.old) + marked("+", call.args.new ?? call.args.content);
    return (
      <>
        {call.result && <Output text={call.result.output} />}
        <div class="changes-card changes-asked">
          <Patch patch={asked} />
        </div>
      </>
    );
  }
  return (
    <>
      <div class="changes-card" tabIndex={0}>
        <Patch patch={written.patch ?? ""} />
      </div>
      <p class="card-note">
        {written.cut && `${t.cut} `}
        {written.patch || written.cut || written.created ? (
          <a href={sessionLink(session.id, { pane: "changes", step: String(call.step) })}>{t.review}</a>
        ) : (
          t.unchanged
        )}
      </p>
    </>
  );
}
