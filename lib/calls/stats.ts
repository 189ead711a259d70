import { SOUND_OUTCOMES } from "@/lib/db/calls";

export interface Figures {
  calls: number;
  errors: number;
  /** In milliseconds. Null where there were no calls. */
  p50: number | null;
  p95: number | null;
}

export interface CallStats {
  total: Figures;
  /** Equal spans of time, oldest first. */
  spans: (Figures & { from: string })[];
  /** The most called first. */
  items: (Figures & { name: string })[];
}

export interface Timing {
  at: number;
  name: string;
  outcome: string;
  durationMs: number;
}

const SPANS = 60;
const MOST_ITEMS = 50;

function figures(timings: Timing[]): Figures {
  const sorted = Float64Array.from(timings, ({ durationMs }) => durationMs).sort();
  // By nearest rank, so each is a time that some call really took.
  const percentile = (share: number): number | null => sorted[Math.ceil(sorted.length * share) - 1] ?? null;
  return {
    calls: timings.length,
    errors: timings.filter(({ outcome }) => !SOUND_OUTCOMES.includes(outcome)).length,
    p50: percentile(0.5),
    p95: percentile(0.95),
  };
}

/** Ends with the span that has this moment, so that spans begin at round times and stay put between readings. */
export function periodOf(hours: number): [from: number, to: number] {
  const width = (hours * 3_600_000) / SPANS;
  const to = (Math.floor(Date.now() / width) + 1) * width;
  return [to - SPANS * width, to];
}

export function summarise(timings: Timing[], from: number, to: number): CallStats {
  const width = (to - from) / SPANS;
  const spans = Array.from({ length: SPANS }, (): Timing[] => []);
  const items = new Map<string, Timing[]>();
  for (const timing of timings) {
    spans[Math.min(SPANS - 1, Math.floor((timing.at - from) / width))]?.push(timing);
    if (!items.has(timing.name)) items.set(timing.name, []);
    items.get(timing.name)?.push(timing);
  }
  return {
    total: figures(timings),
    spans: spans.map((within, index) => ({ from: new Date(from + index * width).toISOString(), ...figures(within) })),
    items: [...items]
      .sort(([, a], [, b]) => b.length - a.length)
      .slice(0, MOST_ITEMS)
      .map(([name, own]) => ({ name, ...figures(own) })),
  };
}
