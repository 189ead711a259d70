import { pino } from "pino";

/** The operator's log: JSON lines on standard error. What handlers print goes to the call log, never here. */
export const log = pino(
  {
    base: null,
    level: "warn",
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  },
  process.stderr,
);
