import { signal } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import type { FishSettings } from "../../api.gen";
import type { StrikeCategory } from "../../event.gen";
import { attempt, call, format, onEvent, route, speaker } from "../../kit";
import { useDrag } from "./drag";
import { Drawing } from "./Drawing";
import { t } from "./messages";
import { knock, knockMS } from "./sound";
import { scroll } from "./state";
import "./fish.css";

interface Blow {
  id: string;
  category: StrikeCategory;
  times: number;
  reason?: string;
}

/** An event older than this came late, after the stack or the browser was away, and makes no sound. */
export const isFresh = (time: string) => Date.now() - Date.parse(time) < 10_000;

const floatMS = 2200;
const mostFloating = 6;
const mostSwings = 9;

/** Whether the window can spare the fish a margin. */
const roomy = matchMedia("(min-width: 1000px)");
const wide = signal(roomy.matches);
roomy.addEventListener("change", () => (wide.value = roomy.matches));

function words({ category, times }: Blow): string {
  if (category === "tool-fail") return t.tribulation(times);
  return category === "turn" || category === "finale" ? t[category] : t.merit(times);
}

export function Fish({ config, today }: { config: FishSettings; today: number }) {
  const [blows, setBlows] = useState<Blow[]>([]);
  const clicked = useRef(new Set<string>());
  const { offset, wasDragged, handle } = useDrag(config.corner);

  function show(blow: Blow) {
    setBlows((shown) => [...shown.slice(1 - mostFloating), blow]);
    setTimeout(() => setBlows((shown) => shown.filter((other) => other !== blow)), floatMS);
  }

  const volume = useRef(0);
  volume.current = config.volume;
  useEffect(
    () =>
      onEvent((event) => {
        if (event.type !== "fish.struck" || clicked.current.delete(event.id) || !isFresh(event.time)) return;
        show({ id: event.id, ...event.data, reason: event.body?.reason });
        if (speaker.peek()) knock(event.data.category, event.data.sounds, volume.current);
      }),
    [],
  );

  // A click answers at once, so its event is passed over when it comes back.
  function strike(click: MouseEvent) {
    if (wasDragged(click)) return;
    const id = `${Date.now().toString(36)}-${crypto.randomUUID().slice(0, 8)}`;
    clicked.current.add(id);
    show({ id, category: "manual", times: 1 });
    knock("manual", 1, config.volume);
    attempt(call("fish.strike", { id, silent: true }));
  }

  const perch = offset ? "dragged" : wide.value && !route.value.query.has("pane") ? "margin" : "bar";
  const last = blows.at(-1);
  const style = {
    "--x": offset && `${offset.x}px`,
    "--y": offset && `${offset.y}px`,
    "--knock": `${knockMS}ms`,
    "--swings": Math.min(last?.times ?? 0, mostSwings),
  };
  return (
    <aside class="fish" data-corner={config.corner} data-perch={perch} aria-label={t.fish} style={style}>
      {blows.map((blow) => (
        <p key={blow.id} class="fish-float" data-category={blow.category} aria-hidden="true">
          {words(blow)}
          {blow.reason && <bdi>{blow.reason}</bdi>}
        </p>
      ))}
      <button class="fish-strike" aria-label={t.strike} data-struck={last?.category} onClick={strike} {...handle}>
        <Drawing key={last?.id} />
      </button>
      <button class="fish-slip" aria-label={t.oracle} title={t.oracle} onClick={() => (scroll.value = "ask")}>
        {t.slip}
      </button>
      {config.showMeritPill && (
        <p class="fish-pill">
          {t.today} <b>{today < 100_000 ? format.number(today) : format.compact(today)}</b>
        </p>
      )}
    </aside>
  );
}
