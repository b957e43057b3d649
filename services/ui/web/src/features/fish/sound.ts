import type { StrikeCategory } from "../../event.gen";

interface Timbre {
  hertz: number;
  /** The ways the block rings: each a multiple of `hertz`, its strength, and its decay in seconds. */
  modes: [number, number, number][];
  /** The strength and decay of the mallet's click. */
  click: [number, number];
  /** How much higher each knock of a run is than the last. */
  rise: number;
}

const hollow: Timbre["modes"] = [
  [1, 0.55, 0.045],
  [1.52, 0.17, 0.022],
  [2.71, 0.1, 0.009],
];
const wood: Timbre = { hertz: 560, modes: hollow, click: [0.15, 0.002], rise: 1 };

const timbres: Record<StrikeCategory, Timbre> = {
  manual: wood,
  agent: wood,
  "tool-ok": wood,
  // Two close modes beat against each other, as in a cracked block.
  "tool-fail": {
    hertz: 230,
    modes: [
      [1, 0.4, 0.06],
      [1.13, 0.28, 0.05],
      [3.4, 0.12, 0.015],
    ],
    click: [0.18, 0.008],
    rise: 0.94,
  },
  turn: { hertz: 840, modes: [[1, 0.25, 0.03]], click: [0.06, 0.001], rise: 1 },
  finale: { ...wood, rise: 1.122 },
};

/** Eight knocks at this pace end before the next batch. */
export const knockMS = 145;

const knockSeconds = 0.35;

function synthesise(audio: AudioContext, { hertz, modes, click }: Timbre): AudioBuffer {
  const buffer = audio.createBuffer(1, Math.round(knockSeconds * audio.sampleRate), audio.sampleRate);
  const samples = buffer.getChannelData(0);
  for (let i = 0; i < samples.length; i++) {
    const time = i / audio.sampleRate;
    let sample = (Math.random() * 2 - 1) * click[0] * Math.exp(-time / click[1]);
    for (const [ratio, strength, decay] of modes)
      sample += Math.sin(2 * Math.PI * hertz * ratio * time) * strength * Math.exp(-time / decay);
    samples[i] = sample;
  }
  return buffer;
}

let audio: AudioContext | undefined;
let resting: ReturnType<typeof setTimeout> | undefined;

export function knock(category: StrikeCategory, times: number, volume: number) {
  // Before the page has been used, a browser would hold the sounds back and then play them all at once.
  if (times < 1 || volume === 0 || !navigator.userActivation.hasBeenActive) return;
  const context = (audio ??= new AudioContext());
  void context.resume();
  const timbre = timbres[category];
  const buffer = synthesise(context, timbre);
  const gain = new GainNode(context, { gain: volume });
  gain.connect(context.destination);
  for (let i = 0; i < times; i++) {
    const source = new AudioBufferSourceNode(context, { buffer, playbackRate: timbre.rise ** i });
    source.connect(gain);
    source.start(context.currentTime + (i * knockMS) / 1000);
  }
  // A running context keeps the sound card, and so a laptop, awake.
  clearTimeout(resting);
  resting = setTimeout(() => void context.suspend(), 30_000);
}
