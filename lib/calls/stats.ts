import { SOUND_OUTCOMES } from "@/lib/db/calls";
import type { CallEntry } from "./entry";

export interface Figures {
  calls: number;
  errors: number;
  /** In milliseconds. Null where there were no calls. */
  p50: number | null;
  p95: number | null;
}

/** Failures of one item that have the same outcome, upstream status and message, apart from its numbers. */
export interface Cause extends Pick<CallEntry, "upstreamStatus" | "summary"> {
  name: string;
  outcome: string;
  count: number;
  first: string;
  last: string;
  /** The latest of them. */
  callId: string;
}

export interface CallStats {
  from: string;
  to: string;
  /** The commonest first. */
  causes: Cause[];
  total: Figures;
  /** Equal spans of time, oldest first. */
  spans: (Figures & { from: string })[];
  /** The most called first. */
  items: (Figures & { name: string })[];
}

export type ChartData = CallStats & { marks: { at: string; what: string }[] };

export interface Timing {
  at: number;
  name: string;
  outcome: string;
  durationMs: number;
  count: number;
}

const SPANS = 60;
const MOST_ITEMS = 50;

function figures(timings: Timing[]): Figures {
  const total = (counted: Timing[]): number => counted.reduce((sum, { count }) => sum + count, 0);
  // A refusal takes no time, and a flood of them would hide how slow the real calls are.
  const ran = timings.filter(({ outcome }) => outcome !== "refused");
  const sorted = Float64Array.from(ran, ({ durationMs }) => durationMs).sort();
  // By nearest rank, so each is a time that some call really took.
  const percentile = (share: number): number | null => sorted[Math.ceil(sorted.length * share) - 1] ?? null;
  return {
    calls: total(timings),
    errors: total(timings.filter(({ outcome }) => !SOUND_OUTCOMES.includes(outcome))),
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

export function summarise(timings: Timing[], from: number, to: number): Omit<CallStats, "causes"> {
  const width = (to - from) / SPANS;
  const spans = Array.from({ length: SPANS }, (): Timing[] => []);
  const items = new Map<string, Timing[]>();
  for (const timing of timings) {
    spans[Math.min(SPANS - 1, Math.floor((timing.at - from) / width))]?.push(timing);
    if (!items.has(timing.name)) items.set(timing.name, []);
    items.get(timing.name)?.push(timing);
  }
  return {
    from: new Date(from).toISOString(),
    to: new Date(to).toISOString(),
    total: figures(timings),
    spans: spans.map((within, index) => ({ from: new Date(from + index * width).toISOString(), ...figures(within) })),
    items: [...items]
      .map(([name, own]) => ({ name, own, calls: own.reduce((sum, { count }) => sum + count, 0) }))
      .sort((a, b) => b.calls - a.calls)
      .slice(0, MOST_ITEMS)
      .map(({ name, own }) => ({ name, ...figures(own) })),
  };
}
