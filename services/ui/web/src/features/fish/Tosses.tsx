import { useEffect, useState } from "preact/hooks";
import { Line } from "./Figure";
import { t } from "./messages";

/** Six tosses of three fair coins: 2 is the inscribed face and 3 the back. */
export const tossCoins = () =>
  [...crypto.getRandomValues(new Uint8Array(6))].map((bits) => [0, 1, 2].map((coin) => 2 + ((bits >> coin) & 1)));

const tossMS = 800;

/** Where the inscription's characters go: top, bottom, right, left. */
const places = [
  [30, 15.5],
  [30, 53.5],
  [49, 34.5],
  [11, 34.5],
];

export function Coin({ side }: { side: number }) {
  return (
    <svg class="coin" viewBox="0 0 60 60" data-side={side} aria-hidden="true">
      <path fill-rule="evenodd" d="M30 1a29 29 0 1 0 .01 0ZM23 23h14v14H23Z" />
      <circle cx="30" cy="30" r="26.5" />
      {side === 2 ? (
        places.map(([x, y], i) => (
          <text x={x} y={y}>
            {t.coinFace[i]}
          </text>
        ))
      ) : (
        <circle cx="30" cy="30" r="17" stroke-dasharray="9 4.35" />
      )}
    </svg>
  );
}

/** Shows tosses that have been made, one by one, and then calls onDone. */
export function Tosses({ coins, onDone }: { coins: number[][]; onDone: () => void }) {
  const [shown, setShown] = useState(1);
  useEffect(() => {
    const timer = setTimeout(() => (shown < coins.length ? setShown(shown + 1) : onDone()), tossMS);
    return () => clearTimeout(timer);
  }, [shown]);
  const sums = coins.slice(0, shown).map((toss) => toss.reduce((a, b) => a + b));
  return (
    <div class="scroll-step">
      <div class="coins tossed" key={shown}>
        {coins[shown - 1]?.map((side) => (
          <Coin side={side} />
        ))}
      </div>
      <ol class="tosses">
        {sums.map((sum) => (
          <li>
            <b>{sum}</b>
            <Line yang={sum % 2 === 1} moving={sum === 6 || sum === 9} />
            {t.sums[sum - 6]}
          </li>
        ))}
      </ol>
      <p class="muted" role="status">
        {t.tossing(shown)}
      </p>
      <button class="button quiet" onClick={onDone}>
        {t.skip}
      </button>
    </div>
  );
}
