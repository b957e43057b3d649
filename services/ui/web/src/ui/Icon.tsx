import type { ButtonHTMLAttributes } from "preact";

/** Strokes on a grid of 16. */
const paths = {
  alert: "M8 2 1.5 13.5h13ZM8 6.5v3M8 11.5v.1",
  bell: "M4 7a4 4 0 0 1 8 0v2.5l1.3 2H2.7L4 9.5ZM6.7 13.7h2.6",
  box: "M2 3h12v3H2ZM3 6v7h10V6M6.5 8.5h3",
  branch:
    "M4.5 5v6M4.5 5a1.5 1.5 0 1 0 0-3 1.5 1.5 0 0 0 0 3ZM4.5 14a1.5 1.5 0 1 0 0-3 1.5 1.5 0 0 0 0 3ZM11.5 6.5a1.5 1.5 0 1 0 0-3 1.5 1.5 0 0 0 0 3Zm0 0c0 3-7 1.5-7 4.5",
  chart: "M3 13.5v-5M8 13.5v-11M13 13.5v-8",
  check: "m3 8.5 3.2 3.2L13 4.5",
  chevron: "m6 3.5 4.5 4.5L6 12.5",
  circle: "M8 13A5 5 0 1 0 8 3a5 5 0 0 0 0 10Z",
  clock: "M8 14A6 6 0 1 0 8 2a6 6 0 0 0 0 12ZM8 4.8V8l2.2 1.4",
  close: "m4 4 8 8M12 4l-8 8",
  copy: "M5.5 5.5h8v8h-8ZM10.5 3.5v-1h-8v8h1",
  down: "M8 3v10M4 9l4 4 4-4",
  edit: "m2.5 13.5.7-3.2 7.8-7.8 2.5 2.5-7.8 7.8ZM9.5 4 12 6.5",
  folder: "M2 3.5h4L7.5 5H14v7.5H2Z",
  file: "M3.5 2h5.5l3.5 3.5V14h-9ZM9 2v3.5h3.5",
  image: "M2 3h12v10H2ZM2 11l3.5-3.5L9 11l2-2 3 3M10.5 6v.1",
  key: "M5 13.5a2.8 2.8 0 1 0 0-5.6 2.8 2.8 0 0 0 0 5.6ZM7 8.7 13 2.7M11 4.7l2 2",
  right: "M3 8h10M9 4l4 4-4 4",
  link: "m6.5 9.5 3-3M7 4.5l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.2 3.2 0 0 1 3.5 8l1-1",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  minus: "M8 14A6 6 0 1 0 8 2a6 6 0 0 0 0 12ZM5.5 8h5",
  model: "M4 4h8v8H4ZM6.5 1.5V4M9.5 1.5V4M6.5 12v2.5M9.5 12v2.5M1.5 6.5H4M1.5 9.5H4M12 6.5h2.5M12 9.5h2.5",
  moon: "M13.5 9.5A6 6 0 1 1 6.5 2.5a5 5 0 0 0 7 7Z",
  more: "M3 7.6a.4.4 0 1 0 .1 0ZM8 7.6a.4.4 0 1 0 .1 0ZM13 7.6a.4.4 0 1 0 .1 0Z",
  panel: "M2 3h12v10H2ZM9.5 3v10",
  plus: "M8 3v10M3 8h10",
  redo: "M10.5 3 13.5 6l-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3",
  retry: "M13.5 8a5.5 5.5 0 1 1-1.8-4.1L13.5 5.5M13.5 2.5v3h-3",
  screen: "M2 3h12v8H2ZM5.5 13.5h5",
  search: "M7 11.5a4.5 4.5 0 1 0 0-9 4.5 4.5 0 0 0 0 9ZM10.3 10.3l3.2 3.2",
  shield: "M8 1.8 3 3.5v4c0 3.2 2 5.4 5 6.7 3-1.3 5-3.5 5-6.7v-4Z",
  skip: "M3.5 3.5 10 8l-6.5 4.5ZM12.5 3.5v9",
  sliders:
    "M2 5h7M12 5h2M2 11h2M7 11h7M10.5 6.5a1.5 1.5 0 1 0 0-3 1.5 1.5 0 0 0 0 3ZM5.5 12.5a1.5 1.5 0 1 0 0-3 1.5 1.5 0 0 0 0 3Z",
  steer: "M3 3v3.5a3 3 0 0 0 3 3h7M10 6.5l3 3-3 3",
  stop: "M4 4h8v8H4Z",
  sun: "M8 10.8a2.8 2.8 0 1 0 0-5.6 2.8 2.8 0 0 0 0 5.6ZM8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.5 9h7l.5-9",
  undo: "M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
  up: "M8 13V3M4 7l4-4 4 4",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}

export function IconButton({ icon, label, ...rest }: { icon: IconName; label: string } & ButtonHTMLAttributes) {
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}
