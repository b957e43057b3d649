import { useState } from "preact/hooks";
import type { ChangesRequest, Step } from "../../api.gen";
import type { CheckpointRecorded } from "../../event.gen";
import {
  format,
  Icon,
  navigate,
  Problem,
  route,
  sessionLink,
  useQuery,
  type LogEvent,
  type PaneProps,
} from "../../kit";
import { Counts, Files } from "./Files";
import { Missed } from "./Missed";
import { Preview } from "./Preview";
import { turnsOf } from "./scope";
import { t } from "./messages";

const stepsAtOnce = 8;

const changesIn = (session: string) => (event: LogEvent) =>
  event.session === session && (event.type === "checkpoint.recorded" || event.type === "undo.finished");

export function ChangesPane({ session }: PaneProps) {
  const root = session.conversation.value.start?.data.lineage?.root;
  if (!root) return <Changes session={session} />;
  return (
    <p class="empty">
      <a href={sessionLink(root, { pane: "changes" })}>{t.inTopSession}</a>
    </p>
  );
}

/** The address says what is shown: `step`, `turn`, or with neither the whole session. */
function Changes({ session }: PaneProps) {
  const { query } = route.value;
  const byStep = new Map<number, CheckpointRecorded>();
  for (const { type, data } of session.events.value) if (type === "checkpoint.recorded") byStep.set(data.step, data);
  const recorded = [...byStep.values()];
  const turns = turnsOf(session.conversation.value).filter(({ range: { from = 0, to = Infinity } }) =>
    recorded.some(({ step }) => from <= step && step <= to),
  );
  const step = byStep.get(Number(query.get("step")))?.step;
  const turn = turns.find(({ id }) => id === query.get("turn"));
  const scope = step ? `step=${step}` : turn ? `turn=${turn.id}` : "";
  const request = { session: session.id, ...(step ? { from: step, to: step } : turn?.range) };
  const { reply, error } = useQuery("changes.show", request, changesIn(session.id));
  const show = (scope: string, call?: string) =>
    navigate(sessionLink(session.id, { pane: "changes", call, ...Object.fromEntries(new URLSearchParams(scope)) }));

  if (!recorded.length) return <p class="empty">{t.none}</p>;
  const files = reply?.files ?? [];
  const sum = (side: "added" | "removed") => files.reduce((n, file) => n + file[side], 0);
  const goTo = (n: number) => show(scope, byStep.get(n)?.call);
  return (
    <div class="changes">
      <header>
        <select class="input" aria-label={t.scope} value={scope} onChange={(e) => show(e.currentTarget.value)}>
          <option value="">{t.session}</option>
          {turns.length > 0 && (
            <optgroup label={t.turns}>
              {turns.map(({ id, number, text }) => (
                <option value={`turn=${id}`}>{t.turn(number, text.slice(0, 40))}</option>
              ))}
            </optgroup>
          )}
          <optgroup label={t.steps}>
            {recorded.map(({ step, tool }) => (
              <option value={`step=${step}`}>{t.step(step, tool)}</option>
            ))}
          </optgroup>
        </select>
        {reply && !reply.next && (
          <>
            <span class="muted">{t.files(files.length)}</span>
            <Counts added={sum("added")} removed={sum("removed")} />
          </>
        )}
      </header>
      <Problem text={error?.message} />
      <Steps session={session.id} steps={reply?.steps ?? []} onOpen={({ step, call }) => show(`step=${step}`, call)} />
      <Files files={files} onStep={goTo} />
      {reply?.next && <MoreFiles key={scope} request={{ ...request, start: reply.next }} onStep={goTo} />}
      {reply && !files.length && <p class="empty">{t.noDiff}</p>}
    </div>
  );
}

function Steps({ session, steps, onOpen }: { session: string; steps: Step[]; onOpen: (step: Step) => void }) {
  const [shown, setShown] = useState(stepsAtOnce);
  const [previewed, setPreviewed] = useState<Step>();
  return (
    <>
      <div class="changes-steps">
        {steps.length > shown && (
          <button class="button quiet" onClick={() => setShown(shown * 4)}>
            {t.earlierSteps(steps.length - shown)}
          </button>
        )}
        <ol aria-label={t.steps}>
          {steps.slice(-shown).map((step) => (
            <li key={step.step} data-undone={!!step.undone}>
              <button class="changes-step" title={t.goToStep(step.step)} onClick={() => onOpen(step)}>
                <span class="muted">#{step.step}</span>
                <strong>{step.tool}</strong>
                <span class="changes-path">{format.visible(step.paths?.join(", ") ?? "")}</span>
                {step.files > (step.paths?.length ?? 0) && <span class="badge">{t.files(step.files)}</span>}
                {step.uncertain && (
                  <span class="badge" title={t.uncertainHint}>
                    {t.uncertain}
                  </span>
                )}
                {step.undone && <span class="badge">{t.undone}</span>}
              </button>
              {step.files > 0 && (
                <button
                  class="button quiet"
                  aria-label={(step.undone ? t.redoStep : t.undoStep)(step.step)}
                  onClick={() => setPreviewed(step)}
                >
                  <Icon name={step.undone ? "redo" : "undo"} />
                  {step.undone ? t.redo : t.undo}
                </button>
              )}
              <Missed step={step} />
            </li>
          ))}
        </ol>
      </div>
      {previewed && <Preview session={session} step={previewed} onClose={() => setPreviewed(undefined)} />}
    </>
  );
}

interface PageProps {
  request: ChangesRequest;
  onStep: (step: number) => void;
}

function MoreFiles(props: PageProps) {
  const [wanted, setWanted] = useState(false);
  if (wanted) return <FurtherPage {...props} />;
  return (
    <button class="button quiet" onClick={() => setWanted(true)}>
      {t.moreFiles}
    </button>
  );
}

function FurtherPage({ request, onStep }: PageProps) {
  const { reply, error } = useQuery("changes.show", request, changesIn(request.session));
  return (
    <>
      <Problem text={error?.message} />
      <Files files={reply?.files ?? []} onStep={onStep} />
      {reply?.next && <MoreFiles request={{ ...request, start: reply.next }} onStep={onStep} />}
    </>
  );
}
