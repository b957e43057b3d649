/** The fish on its cushion, with its mallet. */
export function Drawing() {
  return (
    <svg class="fish-drawing" viewBox="0 0 128 112" aria-hidden="true">
      <defs>
        <radialGradient id="fish-wood" cx="0.36" cy="0.22" r="0.9">
          <stop class="fish-lit" offset="0" />
          <stop class="fish-mid" offset="0.5" />
          <stop class="fish-shaded" offset="1" />
        </radialGradient>
      </defs>
      <path class="fish-cushion" d="M9 99c0-7 23-11 51-11s51 4 51 11-23 11-51 11S9 106 9 99Z" />
      <path class="fish-stitch" d="M14 100c8 5 26 6.5 46 6.5s38-1.5 46-6.5" />
      <g class="fish-body">
        <path
          fill="url(#fish-wood)"
          fill-rule="evenodd"
          d="M11 72c0-24 19-41 45-41 13 0 23 4 31 11 6-6 18-6 24 1 7 8 4 21-7 25C103 89 84 99 57 99 29 99 11 91 11 72Zm90-24a5 5 0 1 0 .01 0Z"
        />
        <path class="fish-mouth" d="M11 70.5c14 2 28 1.5 42-2.5a6 6 0 1 1 2 6c-14 3.5-29 4.5-43.6 3Z" />
        <path class="fish-gleam" d="M22 55c5-10 15-17 27-18.5" />
        <circle class="fish-eye" cx="37" cy="56" r="1.8" />
        <g class="fish-carving">
          <circle cx="37" cy="56" r="5" />
          <path d="M60 41c7 5 11 13 11.5 22M71.5 76c-1 7-4 13-9 17" />
          <path d="M75 49c6 1 7 9 1 11 7 1 7 11 0 12 6 2 5 10-2 12M84 54c6 2 6 9 0 11 6 2 5 10-1 12M92 62c4 2 4 7-1 9" />
          <path d="M93 44.5c5-4.5 13-3.5 16.5 2.5" />
        </g>
      </g>
      <g class="fish-mallet">
        <path d="m72 15 50 5" />
        <ellipse cx="66" cy="14.5" rx="9.5" ry="7" transform="rotate(6 66 14.5)" />
      </g>
    </svg>
  );
}
