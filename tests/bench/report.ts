export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** One line of the report. `target` is the most that `value` may be. */
export function figure(what, value, unit, { baseline, target } = {}) {
  const ratio = baseline
    ? `${(value / baseline.value).toFixed(1)} × ${baseline.what} (${baseline.value.toFixed(1)} ${unit})`
    : "";
  const verdict = target === undefined ? "" : `target ${target} ${unit}: ${value < target ? "met" : "MISSED"}`;
  console.log([`${what}: ${value.toFixed(0)} ${unit}`, ratio, verdict].filter(Boolean).join("; "));
}

/** One line of the report, for a target that is a ratio: at `least` or at `most` so many times the baseline. */
export function compared(
  what,
  [value, baseline],
  unit,
  { least = 0, most = Infinity, to = "the hand-written server" },
) {
  const [ratio, shown] = [value / baseline, (number) => number.toFixed(number < 100 ? 1 : 0)];
  const target = least ? `at least ${least}` : `at most ${most.toFixed(2)}`;
  const verdict = ratio >= least && ratio <= most ? "met" : "MISSED";
  const judged = least || most < Infinity ? `; target ${target} ×: ${verdict}` : "";
  console.log(`${what}: ${shown(value)} ${unit}; ${ratio.toFixed(2)} × ${to} (${shown(baseline)})${judged}`);
}
