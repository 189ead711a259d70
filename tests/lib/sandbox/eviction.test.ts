import { expect, test } from "vitest";
import { CallRates, chooseToEvict } from "@/lib/sandbox/eviction";

/** Plays calls against 100 places, ten milliseconds apart, and returns the servers that had to be started. */
function startsFor(calls) {
  const [rates, running, starts] = [new CallRates(), new Map(), []];
  for (const [index, slot] of calls.entries()) {
    const now = index * 10;
    rates.add(slot, now);
    if (running.has(slot)) continue;
    const occupants = [...running].map(([each, startedAt]) => ({
      each,
      startedAt,
      rate: rates.of(each, now),
      free: "now",
    }));
    if (running.size === 100) running.delete(chooseToEvict(occupants).each);
    running.set(slot, now);
    starts.push(slot);
  }
  return starts;
}

test("servers that are called often keep their sandboxes while many others come and go", () => {
  const calls = Array.from({ length: 6_000 }, (_, index) => (index % 2 ? `hot ${index % 20}` : `cold ${index % 280}`));
  expect(startsFor(calls).filter((slot) => slot.startsWith("hot"))).toHaveLength(10);
});

test("when 150 servers are called in a circle, most of those that fit stay warm", () => {
  const starts = startsFor(Array.from({ length: 3_000 }, (_, index) => `${index % 150}`));
  expect(starts.length).toBeLessThan(3_000 * 0.4);
});

test("a rarely called sandbox is waited for, and one with a long call is not", () => {
  const occupant = (rate, free) => ({ rate, free, startedAt: 0 });
  expect(chooseToEvict([occupant(100, "now"), occupant(1, "soon")])).toBe("wait");
  expect(chooseToEvict([occupant(100, "now"), occupant(1, "later")]).rate).toBe(100);
  expect(chooseToEvict([occupant(1, "later")])).toBe("none");
});
