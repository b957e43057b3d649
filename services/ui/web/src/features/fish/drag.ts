import type { TargetedPointerEvent } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Corner } from "../../event.gen";
import { dragged } from "./state";

/** A press that moves less than this, in pixels, is a click. */
const slack = 5;

/**
 * Lets a handle drag the element that it is in. `offset` runs from the corner towards the middle,
 * and `wasDragged` tells the click that ends a drag from a real one.
 */
export function useDrag(corner: Corner) {
  const [held, setHeld] = useState<{ x: number; y: number }>();
  const press = useRef({ x: 0, y: 0, from: { x: 0, y: 0 }, down: false, moved: false });
  const offset = held ?? (dragged.value.corner === corner ? dragged.value : undefined);
  const [left, top] = [corner.endsWith("left"), corner.startsWith("top")];

  function onPointerDown(event: TargetedPointerEvent<HTMLElement>) {
    const box = event.currentTarget.parentElement?.getBoundingClientRect();
    if (!box || event.button !== 0) return;
    const from = { x: left ? box.left : innerWidth - box.right, y: top ? box.top : innerHeight - box.bottom };
    press.current = { x: event.clientX, y: event.clientY, from, down: true, moved: false };
    event.currentTarget.setPointerCapture(event.pointerId);
  }
  function onPointerMove(event: PointerEvent) {
    const { x, y, from, down } = press.current;
    const [dx, dy] = [event.clientX - x, event.clientY - y];
    if (down && (press.current.moved ||= Math.hypot(dx, dy) > slack))
      setHeld({ x: from.x + (left ? dx : -dx), y: from.y + (top ? dy : -dy) });
  }
  function onLostPointerCapture() {
    press.current.down = false;
    if (held) dragged.value = { corner, ...held };
    setHeld(undefined);
  }
  // A click from the keyboard has a detail of 0.
  const wasDragged = (click: MouseEvent) => click.detail > 0 && press.current.moved;

  return { offset, wasDragged, handle: { onPointerDown, onPointerMove, onLostPointerCapture } };
}
