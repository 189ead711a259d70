import { CallFailure } from "./failure";

const deadlines = new WeakMap<AbortSignal, number>();

/** In milliseconds, for a signal that withDeadline made. */
export function timeLeft(signal: AbortSignal): number {
  return (deadlines.get(signal) ?? 0) - performance.now();
}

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
    deadlines.set(controller.signal, performance.now() + timeoutMs);
    const finish = (): void => {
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
