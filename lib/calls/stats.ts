import { mapInSlices, withPause } from "@/lib/base/slices";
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

interface Timing {
  name: string;
  outcome: string;
  durationMs: number;
  count: number;
}

const SPANS = 60;
const MOST_ITEMS = 50;

interface Tally {
  calls: number;
  errors: number;
  durations: number[];
}

const newTally = (): Tally => ({ calls: 0, errors: 0, durations: [] });

function figures({ calls, errors, durations }: Tally): Figures {
  const sorted = new Float64Array(durations).sort();
  // By nearest rank, so each is a time that some call really took.
  const percentile = (share: number): number | null => sorted[Math.ceil(sorted.length * share) - 1] ?? null;
  return { calls, errors, p50: percentile(0.5), p95: percentile(0.95) };
}

/** Ends with the span that has this moment, so that spans begin at round times and stay put between readings. */
export function periodOf(hours: number): [from: number, to: number] {
  const width = (hours * 3_600_000) / SPANS;
  const to = (Math.floor(Date.now() / width) + 1) * width;
  return [to - SPANS * width, to];
}

/** Adds calls up as they are read, since doing that for a whole log at once would hold up other servers' calls. */
export class Summary {
  readonly #from: number;
  readonly #to: number;
  readonly #width: number;
  readonly #total = newTally();
  readonly #spans = Array.from({ length: SPANS }, newTally);
  readonly #items = new Map<string, Tally>();

  constructor(from: number, to: number) {
    this.#from = from;
    this.#to = to;
    this.#width = (to - from) / SPANS;
  }

  add(at: number, { name, outcome, durationMs, count }: Timing): void {
    if (!this.#items.has(name)) this.#items.set(name, newTally());
    const span = this.#spans[Math.min(SPANS - 1, Math.floor((at - this.#from) / this.#width))];
    for (const tally of [this.#total, span, this.#items.get(name)]) {
      if (!tally) continue;
      tally.calls += count;
      if (!SOUND_OUTCOMES.includes(outcome)) tally.errors += count;
      // A refusal takes no time, and a flood of them would hide how slow the real calls are.
      if (outcome !== "refused") tally.durations.push(durationMs);
    }
  }

  async read(): Promise<Omit<CallStats, "causes">> {
    const iso = (time: number): string => new Date(time).toISOString();
    const busiest = await withPause(() =>
      [...this.#items].sort(([, a], [, b]) => b.calls - a.calls).slice(0, MOST_ITEMS),
    );
    return {
      from: iso(this.#from),
      to: iso(this.#to),
      total: await withPause(() => figures(this.#total)),
      spans: await mapInSlices(this.#spans, (span, index) => ({
        from: iso(this.#from + index * this.#width),
        ...figures(span),
      })),
      items: await mapInSlices(busiest, ([name, tally]) => ({ name, ...figures(tally) })),
    };
  }
}
