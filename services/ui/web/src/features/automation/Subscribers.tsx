import type { Subscriber } from "../../api.gen";
import { call, format, Problem, Section, usePolled } from "../../kit";
import { t } from "./messages";
import { Entry, Fact, Moment, Remove } from "./parts";

/** The server counts no further. */
const maxLag = 10_000;

/** A subscriber's progress is no event. */
export function Subscribers() {
  const { reply, error, refresh } = usePolled("subscriber.list", {});
  return (
    <Section title={t.subscribers}>
      <Problem text={error?.message} />
      {reply && !reply.subscribers?.length && (
        <p class="muted">
          {t.noSubscribers} <code>muyu on turn.finished --name phone -- ./notify.sh</code>
        </p>
      )}
      {reply?.subscribers?.map((subscriber) => (
        <SubscriberEntry key={subscriber.name} subscriber={subscriber} onRemove={refresh} />
      ))}
    </Section>
  );
}

function SubscriberEntry({ subscriber, onRemove }: { subscriber: Subscriber; onRemove: () => void }) {
  const { name, running, lag, error, error_at } = subscriber;
  const [tone, state] = !running ? ["muted", t.stopped] : subscriber.failing ? ["bad", t.failing] : ["ok", t.running];
  const remove = () => call("subscriber.remove", { name }).then(onRemove);
  return (
    <Entry
      name={name}
      trigger={subscriber.type || t.allEvents}
      state={<span class={tone}>{state}</span>}
      actions={!running && <Remove name={name} effect={t.positionLost} remove={remove} />}
    >
      <Fact label={t.lag}>{lag ? t.behind(format.number(lag) + (lag >= maxLag ? "+" : "")) : t.caughtUp}</Fact>
      {error && (
        <Fact label={t.lastError}>
          {error_at && <Moment time={error_at} />}
          <p class="verbatim bad">{format.visible(error)}</p>
        </Fact>
      )}
    </Entry>
  );
}
