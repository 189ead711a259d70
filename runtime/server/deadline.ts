import { CallFailure } from "./failure";

const deadlines = new WeakMap<AbortSignal, { at: number; finished: boolean }>();

/** Gives the milliseconds that are left, for a signal that withDeadline made. */
export function timeLeft(signal: AbortSignal): number {
  return (deadlines.get(signal)?.at ?? 0) - performance.now();
}

/** Tells whether the handler has returned, so that whatever it still does is background work with no time limit. */
export const isBackground = (signal: AbortSignal): boolean =>
  !signal.aborted && deadlines.get(signal)?.finished === true;

/**
 * Runs `work` with a signal that aborts when the client cancels or the time is up, and rejects at that moment
 * whether or not the work heeds it.
 */
export function withDeadline<T>(
  timeoutMs: number,
  cancelled: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const controller = new AbortController();
    const deadline = { at: performance.now() + timeoutMs, finished: false };
    deadlines.set(controller.signal, deadline);
    const finish = (): void => {
      deadline.finished = true;
      clearTimeout(timer);
      cancelled.removeEventListener("abort", cancel);
    };
    const end = (failure: CallFailure): void => {
      finish();
      reject(failure);
      controller.abort(failure);
    };
    const cancel = (): void => end(new CallFailure("cancelled", "The client cancelled the call."));
    const timer = setTimeout(
      () => end(new CallFailure("timeout", `The call took longer than its limit of ${timeoutMs / 1000} s.`)),
      timeoutMs,
    );
    if (cancelled.aborted) return cancel();
    cancelled.addEventListener("abort", cancel);
    work(controller.signal).then(resolve, reject).finally(finish);
  });
}
