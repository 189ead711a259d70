// When a tool counts as failing, and when as well again. docs/monitoring.md says the same for users.

/** The outcomes that a caller cannot bring about with a wrong name or wrong arguments. */
export const FAULTS = ["error", "invalid_result", "build_error", "blocked_host", "timeout", "out_of_memory", "crashed"];

/** How many of a tool's latest calls are looked at. */
export const SAMPLE = 50;

const [IN_A_ROW, MANY] = [3, 10];
const QUIET_MS = 30_000;

export interface Ended {
  /** When it ended. */
  at: number;
  outcome: string;
  upstreamStatus?: number;
}

export interface Trouble {
  failed: number;
  of: number;
  since: number;
  outcome: string;
  upstreamStatus?: number;
}

const isFault = ({ outcome }: Ended): boolean => outcome !== "ok";
const hasStatus = (call: Ended, statuses: number[]): boolean =>
  isFault(call) && statuses.includes(call.upstreamStatus ?? 0);

/** An API answers these to bad arguments. A wrong base URL gives 404 too, so a long run of those does count. */
function counted(calls: Ended[]): Ended[] {
  const rest = calls.filter((call) => !hasStatus(call, [400, 409, 422]));
  const isLongRun = rest.length >= MANY && rest.slice(0, MANY).every(isFault);
  return isLongRun ? rest : rest.filter((call) => !hasStatus(call, [404, 410]));
}

function commonest<T>(values: T[]): T {
  const often = (value: T): number => values.filter((each) => each === value).length;
  return values.toSorted((a, b) => often(b) - often(a))[0] as T;
}

/** Takes a tool's calls, the newest first. It is failing after three failures in a row, or if half of ten to twenty have failed. */
export function troubleIn(all: Ended[]): Trouble | undefined {
  const calls = counted(all).slice(0, 2 * MANY);
  const faults = calls.filter(isFault);
  const hasRun = calls.some(
    (_, start) => start + IN_A_ROW <= calls.length && calls.slice(start, start + IN_A_ROW).every(isFault),
  );
  if (!hasRun && !(calls.length >= MANY && faults.length * 2 >= calls.length)) return undefined;
  const outcome = commonest(faults.map((call) => call.outcome));
  const upstreamStatus = commonest(
    faults.filter((call) => call.outcome === outcome).map((call) => call.upstreamStatus),
  );
  return { failed: faults.length, of: calls.length, since: faults.at(-1)?.at ?? 0, outcome, upstreamStatus };
}

/** A tool that fails now and then must not send a message each time, so it is well only once it has been quiet a while. */
export function hasRecovered(all: Ended[], now: number): boolean {
  const calls = counted(all);
  return calls[0]?.outcome === "ok" && (calls.find(isFault)?.at ?? 0) < now - QUIET_MS;
}
