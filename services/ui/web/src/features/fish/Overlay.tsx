import { useEffect, useRef, useState } from "preact/hooks";
import type { Cast, FishState } from "../../api.gen";
import { attempt, call, Icon, lazy, onEvent, speaker, stored, useNow, useQuery } from "../../kit";
import { Fish, isFresh } from "./Fish";
import { t } from "./messages";
import { fishState, outdatesLedger, say, scroll } from "./state";

const Scroll = lazy(async () => (await import("./Scroll")).Scroll);

export function Overlay() {
  const state = fishState.value;
  const day = new Date(useNow(60_000)).toDateString();
  return (
    <>
      <Follow key={day} />
      {state?.config.enabled && (
        <>
          <Fish config={state.config} today={state.summary.today.merit} />
          <Notices state={state} />
        </>
      )}
      {scroll.value && <Scroll />}
    </>
  );
}

/** Keeps `fishState` current. It is drawn anew each day, since no event marks midnight. */
function Follow() {
  const { reply } = useQuery("fish.state", {}, outdatesLedger);
  useEffect(() => {
    if (reply) fishState.value = reply;
  }, [reply]);
  return null;
}

const nightSeen = stored("fish.night", "");
const nightMS = 6 * 3600_000;
const achievementMS = 6000;

function Notices({ state: { config, summary, night } }: { state: FishState }) {
  const [waiting, setWaiting] = useState<Cast>();
  const [earned, setEarned] = useState<string[]>([]);

  const achieved = (summary.achievements ?? []).filter((a) => a.earned);
  const known = useRef(achieved.map((a) => a.id));
  useEffect(() => {
    const ids = achieved.map((a) => a.id);
    const fresh = ids.filter((id) => !known.current.includes(id));
    known.current = ids;
    if (!fresh.length) return;
    setEarned((shown) => [...shown, ...fresh]);
    setTimeout(() => setEarned((shown) => shown.filter((id) => !fresh.includes(id))), achievementMS);
  }, [summary]);

  useEffect(() => {
    async function unroll(id: string) {
      const cast = (await call("fish.state", {})).casts?.find((c) => c.id === id);
      // The scroll is modal, and would take the keys from someone who is writing.
      const writing = document.querySelector<HTMLInputElement>(":is(textarea, input):focus")?.value;
      if (writing || scroll.peek() === "ask") setWaiting(cast);
      else if (cast) scroll.value = cast;
    }
    return onEvent(({ type, id, session, time }) => {
      if (type === "oracle.cast" && session && isFresh(time) && (speaker.peek() || !document.hidden))
        attempt(unroll(id));
    });
  }, []);

  const late =
    config.nightGuard && night && night.night !== nightSeen.value && Date.now() - Date.parse(night.time) < nightMS;
  return (
    <div class="fish-notices" role="status">
      {achieved
        .filter((a) => earned.includes(a.id))
        .map((a) => (
          <p key={a.id}>
            <b>{t.earned(say(a.name))}</b>
            {say(a.rule)}
          </p>
        ))}
      {late && (
        <button onClick={() => (nightSeen.value = night.night)}>
          {t.night}
          <Icon name="close" />
        </button>
      )}
      {waiting && (
        <button
          onClick={() => {
            scroll.value = waiting;
            setWaiting(undefined);
          }}
        >
          {t.castWaits}
        </button>
      )}
    </div>
  );
}
