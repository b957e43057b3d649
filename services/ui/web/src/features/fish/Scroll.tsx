import { useEffect, useRef, useState } from "preact/hooks";
import type { Cast } from "../../api.gen";
import { call, composing, Dialog, Problem } from "../../kit";
import { t } from "./messages";
import { Reading } from "./Reading";
import { scroll } from "./state";
import { Coin, tossCoins, Tosses } from "./Tosses";
import "./scroll.css";

export function Scroll() {
  const shown = scroll.value;
  return (
    <Dialog class="scroll" title={t.oracle} onClose={() => (scroll.value = undefined)}>
      {typeof shown === "object" ? <Reading key={shown.id} cast={shown} /> : <Asking />}
    </Dialog>
  );
}

const longestQuestion = 200;

function Asking() {
  const [question, setQuestion] = useState("");
  const [error, setError] = useState("");
  const [busy, setBusy] = useState(false);
  const [cast, setCast] = useState<Cast>();
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => input.current?.focus(), []);
  const length = Array.from(question).length;

  // The cast is stored before it is shown, so closing the scroll halfway loses nothing.
  async function toss() {
    if (busy || length > longestQuestion) return;
    setBusy(true);
    try {
      const made = await call("oracle.cast", { question: question.trim(), coins: tossCoins() });
      if (!matchMedia("(prefers-reduced-motion: reduce)").matches) setCast(made);
      else if (scroll.peek() === "ask") scroll.value = made;
    } catch (cause) {
      setError((cause as Error).message);
      setBusy(false);
    }
  }

  if (cast?.coins) return <Tosses coins={cast.coins.map((toss) => toss ?? [])} onDone={() => (scroll.value = cast)} />;
  return (
    <div class="scroll-step">
      <div class="coins">
        <Coin side={2} />
        <Coin side={3} />
        <Coin side={2} />
      </div>
      <label class="scroll-ask">
        {t.question}
        <input
          ref={input}
          value={question}
          placeholder={t.example}
          onInput={(event) => setQuestion(event.currentTarget.value)}
          onKeyDown={(event) => {
            if (event.key === "Enter" && !composing(event)) void toss();
          }}
        />
      </label>
      <small class={length > longestQuestion ? "bad" : "muted"}>
        {length} / {longestQuestion}
      </small>
      <Problem text={error} />
      <button class="button primary" disabled={busy || length > longestQuestion} onClick={() => void toss()}>
        {t.toss}
      </button>
    </div>
  );
}
