import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** Rows drawn while following the end, most rows drawn at all, and how far the window moves at a time. */
const [tail, most, stride] = [80, 200, 40];

/** How near to an edge of the window, in pixels, the reader comes before it moves. */
const margin = 600;

const below = (box: Element) => box.scrollHeight - box.scrollTop - box.clientHeight;

/**
 * Chooses which of `count` rows to draw in a box that scrolls. It follows the end until the reader
 * scrolls up, and from then on keeps the row being read where it is. Rows carry `data-place`.
 */
export function useWindow(count: number) {
  const box = useRef<HTMLElement>(null);
  /** The first row drawn, or undefined while following the end. */
  const [held, hold] = useState<number>();
  const from = held ?? Math.max(0, count - tail);
  const to = Math.min(count, from + most);
  const now = useRef({
    following: true,
    top: 0,
    width: 0,
    anchor: undefined as { place: number; y: number } | undefined,
  }).current;
  const rowAt = (place: number) => box.current?.querySelector(`[data-place="${place}"]`);
  /** A new width wraps the rows anew, which may move the box by itself. */
  const scrolledUp = ({ scrollTop, clientWidth }: Element) => scrollTop < now.top - 1 && clientWidth === now.width;

  function stick() {
    if (!box.current || !now.following) return;
    // The reader has scrolled up, and the scroll event is still to come.
    if (scrolledUp(box.current) && below(box.current) > 1) return;
    box.current.scrollTop = box.current.scrollHeight;
    now.top = box.current.scrollTop;
    now.width = box.current.clientWidth;
  }

  function move(first: number, kept: number) {
    now.following = false;
    now.anchor = { place: kept, y: rowAt(kept)?.getBoundingClientRect().top ?? 0 };
    hold(first);
  }

  const earlier = () => move(Math.max(0, from - stride), from);

  function toEnd() {
    Object.assign(now, { following: true, top: 0, anchor: undefined });
    hold(undefined);
    stick();
  }

  function toRow(place: number) {
    now.following = false;
    now.anchor = { place, y: (box.current?.getBoundingClientRect().top ?? 0) + 80 };
    hold(Math.max(0, place - stride));
    settle();
  }

  function onScroll() {
    if (!box.current) return;
    if (now.following && !scrolledUp(box.current)) return;
    const top = (now.top = box.current.scrollTop);
    if (to === count && below(box.current) <= 2) toEnd();
    else if (from > 0 && top < margin) earlier();
    else if (to < count && below(box.current) < margin) move(from + stride, to - 1);
    else if (now.following) move(from, from);
  }

  function settle() {
    const row = now.anchor && rowAt(now.anchor.place);
    if (!box.current || !now.anchor || !row) return;
    const drift = row.getBoundingClientRect().top - now.anchor.y;
    if (Math.abs(drift) >= 1) box.current.scrollTop += drift;
    now.top = box.current.scrollTop;
  }

  useLayoutEffect(() => {
    settle();
    // A row that is linked to may be so near the end that the box does not scroll.
    if (now.anchor && box.current && to === count && below(box.current) <= 2) toEnd();
    now.anchor = undefined;
    stick();
  });

  useLayoutEffect(() => {
    let edge = box.current?.getBoundingClientRect().top ?? 0;
    const observer = new ResizeObserver(() => {
      if (!box.current) return;
      // A notice or a banner that comes or goes above the box must not move the row being read.
      const moved = box.current.getBoundingClientRect().top - edge;
      edge += moved;
      if (moved && !now.following) now.top = box.current.scrollTop += moved;
      stick();
    });
    for (const element of [box.current, box.current?.firstElementChild]) if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);

  return { box, from, to, following: held === undefined, earlier, toEnd, toRow, onScroll };
}
