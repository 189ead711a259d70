export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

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
