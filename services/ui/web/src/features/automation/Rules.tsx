import { useState } from "preact/hooks";
import type { Rule, RuleTrial } from "../../api.gen";
import { attempt, call, Dialog, Form, format, IconButton, Output, sessionLink, showPopup } from "../../kit";
import type { PopupProps, Request } from "../../kit";
import { Field, Folder, readTask, Terms, text, Words } from "./fields";
import { t } from "./messages";
import { Entry, Fact, Remove, Runs } from "./parts";

export function RuleEntry({ rule }: { rule: Rule }) {
  const { name, left, from, to } = rule;
  const armed = !rule.paused && left > 0;
  const actions = (
    <>
      <button class="button quiet" onClick={() => attempt(call("rule.pause", { name, paused: armed }))}>
        {armed ? t.pause : t.resume}
      </button>
      <IconButton icon="edit" label={t.edit} onClick={() => showPopup(RuleDialog, { rule })} />
      <Remove name={name} effect={t.sessionsStay} remove={() => call("rule.remove", { name })} />
    </>
  );
  const state = rule.paused ? t.paused : armed ? t.left(left, rule.max_runs) : t.spent;
  return (
    <Entry
      name={name}
      trigger={format.visible([rule.on ?? t.output, rule.match].filter(Boolean).join(" ~ "))}
      state={<span class={left > 0 ? "badge" : "bad"}>{state}</span>}
      actions={actions}
    >
      <Fact label={t.prompt}>
        <p class="verbatim">{rule.prompt}</p>
      </Fact>
      <Fact label={t.watches}>
        {from ? <a href={sessionLink(from)}>{from}</a> : rule.anywhere ? t.everywhere : rule.cwd}
      </Fact>
      <Fact label={t.sendsTo}>
        {to ? <a href={sessionLink(to)}>{to}</a> : t.newSession} <span class="muted">· {t.after(rule.debounce_s)}</span>
      </Fact>
      <Runs runs={rule.runs} />
    </Entry>
  );
}

const readRule = (fields: FormData): Request<"rule.test"> => ({
  ...readTask(fields),
  on: text(fields, "on").trim(),
  match: text(fields, "match"),
  from: text(fields, "from").trim(),
  anywhere: fields.has("anywhere"),
  to: text(fields, "to").trim(),
  debounce_s: Number(fields.get("debounce")),
  max_runs: Number(fields.get("max_runs")),
});

export function RuleDialog({ rule, onClose }: PopupProps & { rule?: Rule }) {
  const save = (fields: FormData) =>
    call("rule.set", { ...readRule(fields), name: text(fields, "name").trim(), replace: !!rule });
  return (
    <Dialog title={rule?.name ?? t.newRule} class="automation-dialog" onClose={onClose}>
      <Form action={t.save} onSubmit={save} onClose={onClose}>
        <div class="automation-fields">
          <Field label={t.name} name="name" value={rule?.name} readOnly={!!rule} required />
          <Field label={t.on} name="on" value={rule?.on} placeholder={t.onHint} />
          <Field label={t.from} name="from" value={rule?.from} />
        </div>
        <Field label={t.match} name="match" value={rule?.match} placeholder="(?i)error|panic" />
        <Folder cwd={rule?.cwd} />
        <label class="automation-check">
          <input type="checkbox" name="anywhere" defaultChecked={rule?.anywhere} />
          {t.anywhere}
        </label>
        <Trial />
        <Words label={t.prompt} name="prompt" value={rule?.prompt} />
        <div class="automation-fields">
          <Field label={t.to} name="to" value={rule?.to} placeholder={t.newSession} />
          <Field label={t.debounce} name="debounce" value={rule?.debounce_s} placeholder="5" numeric />
          <Field label={t.maxRuns} name="max_runs" value={rule?.max_runs} placeholder="20" numeric />
        </div>
        <Terms task={rule} />
      </Form>
    </Dialog>
  );
}

/** Tests the rule as its form stands. */
function Trial() {
  const [trial, setTrial] = useState<RuleTrial | Error>();
  const test = (form: HTMLFormElement | null) =>
    call("rule.test", readRule(new FormData(form ?? undefined))).then(setTrial, (e: unknown) => setTrial(e as Error));
  return (
    <div class="automation-trial">
      <button type="button" class="button" onClick={(e) => void test(e.currentTarget.form)}>
        {t.test}
      </button>
      <span role="status" class={trial instanceof Error ? "bad" : ""}>
        {trial instanceof Error ? trial.message : trial && t.trial(trial.matches, trial.runs)}
      </span>
      {!(trial instanceof Error) && trial?.last && <Output text={trial.last.map((match) => match.text).join("\n")} />}
    </div>
  );
}
