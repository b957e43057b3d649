import type { EventOf, Session } from "../../kit";

export interface Job {
  started: EventOf<"job.started">;
  finished?: EventOf<"job.finished">;
}

/** A session's jobs, the running ones first and the newest first among each. */
export function jobsOf(session: Session): Job[] {
  const jobs = new Map<string, Job>();
  for (const event of session.events.value) {
    if (event.type === "job.started") jobs.set(event.data.job, { started: event });
    if (event.type !== "job.finished") continue;
    const job = jobs.get(event.data.job);
    if (job) job.finished = event;
  }
  return [...jobs.values()].reverse().sort((a, b) => Number(!!a.finished) - Number(!!b.finished));
}
