import { useEffect, useState } from "preact/hooks";
import type { CardProps } from "../app/feature";
import { cards } from "../app/features";
import { sessionLink } from "../app/route";
import type { Call } from "../stack/row";
import { clock, duration, visible } from "../text/format";
import { t } from "../text/messages";
import { Icon } from "../ui/Icon";
import { Boundary } from "../ui/lazy";
import { Output } from "../ui/Output";
import { Arguments } from "./Arguments";
import { Elapsed } from "./Elapsed";
import "./call.css";

const icons = {
  ok: "check",
  failed: "close",
  denied: "minus",
  cancelled: "minus",
  unknown: "alert",
  waiting: "clock",
  approval: "shield",
} as const;

/** A call that runs for this long opens to show its output. Quicker ones would only flicker. */
const slowMS = 600;

function targetOf({ args }: Call): string {
  return (
    [args.command, args.pattern, args.path, args.url, args.query, ...Object.values(args)].find(
      (value) => typeof value === "string",
    ) ?? ""
  );
}

function useSlow(running: boolean): boolean {
  const [slow, setSlow] = useState(false);
  useEffect(() => {
    if (!running) return;
    const timer = setTimeout(() => setSlow(true), slowMS);
    return () => clearTimeout(timer);
  }, [running]);
  return slow;
}

/** One line for a call, which opens to its card. `linked` says that the address names it. */
export function CallRow({ call, session, linked }: CardProps & { linked: boolean }) {
  const card = cards.get(call.tool);
  const [chosen, setChosen] = useState<boolean>();
  const slow = useSlow(call.state === "running");
  const status = call.result?.outcome ?? (call.state === "finished" ? "unknown" : call.state);
  const open =
    chosen ?? (linked || (card?.opens?.(call) ?? (slow || call.byUser || status === "failed" || status === "unknown")));
  const View = card?.view ?? PlainCard;
  useEffect(() => {
    if (linked) setChosen(true);
  }, [linked]);

  return (
    <div class="call" data-status={status} data-linked={linked}>
      <button class="line" aria-expanded={open} onClick={() => setChosen(!open)}>
        {status === "running" ? <span class="spinner" /> : <Icon name={icons[status]} />}
        <span class="call-tool">{call.tool}</span>
        <span class="call-target">{visible((card?.target ?? targetOf)(call).slice(0, 300))}</span>
        {call.byUser && <span class="badge">{t.byYou}</span>}
        <span class="call-result">{call.result && card?.summary?.(call)}</span>
        <Progress call={call} />
      </button>
      {open && (
        <div class="card">
          {linked && <Origin call={call} session={session} />}
          <Boundary fallback={<PlainCard call={call} session={session} />}>
            <View call={call} session={session} />
          </Boundary>
          {call.step > 0 && (
            <a
              class="card-link"
              href={sessionLink(session.id, { call: call.id })}
              aria-label={t.linkToCall(call.step)}
              title={t.linkToCall(call.step)}
            >
              #{call.step}
            </a>
          )}
        </div>
      )}
    </div>
  );
}

/** Why a call was made, for a reader who has come to it from elsewhere, such as a changed line. */
function Origin({ call: { prompt, allowed, result }, session }: CardProps) {
  if (!prompt) return null;
  return (
    <p class="card-origin">
      <a href={sessionLink(session.id, { event: prompt.event })}>{t.askedFor(prompt.text.slice(0, 200))}</a>
      {allowed ? t.allowedAt(clock(allowed.time), allowed.always) : result?.incarnation && t.unasked}
    </p>
  );
}

function Progress({ call: { result, state, started } }: { call: Call }) {
  if (!result) {
    return (
      <span class="call-state">
        {state === "finished" ? t.outcomes.unknown : t.callStates[state]}{" "}
        {state === "running" && started && <Elapsed since={started} />}
      </span>
    );
  }
  const { outcome, exit, incarnation, ms } = result;
  return (
    <>
      <span class={outcome === "ok" ? "unseen" : "call-state"}>
        {outcome === "failed" && exit ? t.exit(exit) : t.outcomes[outcome]}
      </span>
      {incarnation && outcome !== "unknown" && <span class="call-result">{duration(ms)}</span>}
    </>
  );
}

function PlainCard({ call, session }: CardProps) {
  const text = call.result?.output ?? session.output(call.id).value;
  const onItsLine = Object.values(call.args).every(
    (value, i) => i === 0 && typeof value === "string" && /^.{0,100}$/.test(value),
  );
  return (
    <>
      {!onItsLine && (
        <div class="card-arguments">
          <Arguments args={call.args} />
        </div>
      )}
      {text.trim() ? (
        <Output text={text} follow={"command" in call.args} />
      ) : (
        <p class="card-note">{call.result ? t.noOutput : t.noOutputYet}</p>
      )}
    </>
  );
}
