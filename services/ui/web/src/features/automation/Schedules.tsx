import { useState } from "preact/hooks";
import type { Schedule } from "../../api.gen";
import { attempt, call, Dialog, Form, format, IconButton, showPopup, type PopupProps } from "../../kit";
import { Field, Folder, readTask, Terms, text, Words } from "./fields";
import { t } from "./messages";
import { Entry, Fact, Moment, Remove, Runs } from "./parts";

export function ScheduleEntry({ schedule }: { schedule: Schedule }) {
  const { name, paused = false, command, next, runs } = schedule;
  const actions = (
    <>
      <button
        class="button quiet"
        disabled={runs && !runs[0]?.outcome}
        onClick={() => attempt(call("schedule.run", { name }))}
      >
        {t.runNow}
      </button>
      <button class="button quiet" onClick={() => attempt(call("schedule.pause", { name, paused: !paused }))}>
        {paused ? t.resume : t.pause}
      </button>
      <IconButton icon="edit" label={t.edit} onClick={() => showPopup(ScheduleDialog, { schedule })} />
      <Remove name={name} effect={t.sessionsStay} remove={() => call("schedule.remove", { name })} />
    </>
  );
  return (
    <Entry
      name={name}
      trigger={`${schedule.cron} ${schedule.zone ?? ""}`}
      state={paused && <span class="badge">{t.paused}</span>}
      actions={actions}
    >
      <Fact label={command ? t.command : t.prompt}>
        <p class="verbatim">{command ? <code>{format.visible(command)}</code> : schedule.prompt}</p>
      </Fact>
      <Fact label={t.folder}>{schedule.cwd}</Fact>
      {next && (
        <Fact label={t.next}>
          <ul class="automation-next">
            {next.map((time) => (
              <li key={time}>
                <Moment time={time} zoned={!!schedule.zone} />{" "}
                {Date.parse(time) < Date.now() && <span class="badge">{t.owed}</span>}
              </li>
            ))}
          </ul>
        </Fact>
      )}
      {schedule.ahead && (
        <Fact label={t.setBack}>
          <Moment time={schedule.ahead} />
        </Fact>
      )}
      <Runs runs={runs} />
    </Entry>
  );
}

export function ScheduleDialog({ schedule, onClose }: PopupProps & { schedule?: Schedule }) {
  const [isCommand, setIsCommand] = useState(!!schedule?.command);
  const save = (fields: FormData) =>
    call("schedule.set", {
      ...readTask(fields),
      name: text(fields, "name").trim(),
      replace: !!schedule,
      cron: text(fields, "cron"),
      zone: text(fields, "zone").trim(),
      command: text(fields, "command"),
    });
  return (
    <Dialog title={schedule?.name ?? t.newSchedule} class="automation-dialog" onClose={onClose}>
      <Form action={t.save} onSubmit={save} onClose={onClose}>
        <div class="automation-fields">
          <Field label={t.name} name="name" value={schedule?.name} readOnly={!!schedule} required />
          <Field label={t.zone} name="zone" value={schedule?.zone} placeholder={t.machineZone} />
          <label>
            {t.kind}
            <select class="input" onChange={(e) => setIsCommand(e.currentTarget.selectedIndex === 1)}>
              <option>{t.prompt}</option>
              <option selected={isCommand}>{t.command}</option>
            </select>
          </label>
        </div>
        <Field label={t.cron} name="cron" value={schedule?.cron} placeholder="30 9 * * mon-fri" required />
        <Folder cwd={schedule?.cwd} />
        {isCommand ? (
          <>
            <Words key="command" label={t.command} name="command" value={schedule?.command} />
            <p class="muted">{t.commandHint}</p>
            <Field
              label={t.limits.max_seconds}
              name="max_seconds"
              value={schedule?.budget?.max_seconds}
              placeholder="3600"
              numeric
            />
          </>
        ) : (
          <>
            <Words key="prompt" label={t.prompt} name="prompt" value={schedule?.prompt} />
            <Terms task={schedule} />
          </>
        )}
      </Form>
    </Dialog>
  );
}
