import { useEffect, useState } from "preact/hooks";
import type { Subscriber } from "../../api.gen";
import { call, format, online } from "../../kit";
import { t } from "./messages";
import { Entry, Fact, Moment, Remove, Section } from "./parts";

const pollMS = 2000;
/** The server counts no further. */
const maxLag = 10_000;

/** A subscriber's progress is no event, so the list is asked for while it is in view. */
export function Subscribers() {
  const [list, setList] = useState<Subscriber[] | Error>();
  const refresh = () =>
    call("subscriber.list", {}).then(
      (reply) => setList(reply.subscribers ?? []),
      (error: unknown) => setList(error as Error),
    );
  const ready = online.value;
  useEffect(() => {
    if (!ready) return;
    void refresh();
    const timer = setInterval(() => document.hidden || void refresh(), pollMS);
    return () => clearInterval(timer);
  }, [ready]);
  return (
    <Section title={t.subscribers}>
      {list instanceof Error ? (
        <p class="note bad">{list.message}</p>
      ) : list?.length === 0 ? (
        <p class="muted">
          {t.noSubscribers} <code>muyu on turn.finished --name phone -- ./notify.sh</code>
        </p>
      ) : (
        list?.map((subscriber) => <SubscriberEntry key={subscriber.name} subscriber={subscriber} onRemove={refresh} />)
      )}
    </Section>
  );
}

function SubscriberEntry({ subscriber, onRemove }: { subscriber: Subscriber; onRemove: () => Promise<void> }) {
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
