/** V8's flags for a process that serves the whole suite. With every core busy, helper threads and early collections only add work. */
export const LONG_LIVED = [
  "--liftoff-only",
  "--single-threaded-gc",
  "--min-semi-space-size=16",
  "--initial-old-space-size=256",
];

/** A process that lives for seconds also spends more on optimising than it gets back. */
export const SHORT_LIVED = ["--no-opt", "--liftoff-only", "--single-threaded-gc", "--min-semi-space-size=16"];
