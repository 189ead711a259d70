/** V8's flags for a process that lives for seconds, which spends more on optimising and on helper threads than it gets back. */
export const SHORT_LIVED = ["--no-opt", "--liftoff-only", "--single-threaded-gc", "--min-semi-space-size=16"];
