import { isStudioError } from "@/lib/base/errors";
import { explained } from "@/lib/db/faults";
import type { Hosting } from "@/lib/hosting/hosting";
import type { ServerState } from "@/lib/hosting/server-cache";
import { isTaskSlot, type Target } from "@/lib/hosting/targets";
import type { SandboxPool } from "@/lib/sandbox/pool";
import { requestsIn } from "@/runtime/dispatch/rpc";
import type { McpPost } from "@/runtime/dispatch/sink";
import type { Trace } from "@/runtime/server/call";
import type { Run, RunEnd } from "@/runtime/tasks/run";

/** A run that was told to stop ends at once, unless some handler in its sandbox computes without a pause. */
const STOP_MS = 10_000;
const STUCK = {
  outcome: "timeout",
  message: `Its sandbox was stopped, since a task in it did not stop within ${STOP_MS / 1000} s of being told to. A handler may be in an endless loop.`,
} as const;

/** Runs tasks in sandboxes, as calls that have no client. */
export class SandboxRuns {
  readonly #hosting: Hosting;
  readonly #sandboxes: SandboxPool;
  readonly #mostSandboxes: number;
  /** The sandbox of each run, as its slot and fingerprint. */
  readonly #used = new Map<Run, string>();
  /** The studio itself has stopped these. */
  readonly #halted = new WeakSet<Run>();

  /** A task can hold its sandbox for a day, so tasks get half of the places at most, and ordinary calls keep the rest. */
  constructor(hosting: Hosting, sandboxes: SandboxPool, places: number) {
    this.#hosting = hosting;
    this.#sandboxes = sandboxes;
    this.#mostSandboxes = Math.ceil(places / 2);
  }

  async run(run: Run, post: McpPost, stateOf: () => Promise<ServerState>): Promise<RunEnd> {
    try {
      const target = await this.#hosting.targets.forTask(await stateOf(), run.task);
      const sandbox = `${target.sandbox.slot} ${target.sandbox.fingerprint}`;
      if (new Set(this.#used.values()).add(sandbox).size > this.#mostSandboxes)
        return { kind: "postponed", why: "Other tasks have all the sandboxes that tasks may use." };
      if (run.stopping.signal.aborted) return { kind: "postponed", why: "The process that had it stopped." };
      this.#used.set(run, sandbox);
      return await this.#invoke(target, run, post);
    } catch (error) {
      return notStarted(error);
    } finally {
      this.#used.delete(run);
    }
  }

  halt(why: string): void {
    for (const run of this.#used.keys()) this.#halted.add(run);
    this.#sandboxes.stop(({ slot }) => isTaskSlot(slot), { outcome: "cancelled", message: why });
  }

  #invoke(target: Target, run: Run, post: McpPost): Promise<RunEnd> {
    let timer: NodeJS.Timeout | undefined;
    let hasEnded = false;
    const { slot, fingerprint } = target.sandbox;
    const stopSandbox = (): void =>
      this.#sandboxes.stop((each) => each.slot === slot && each.fingerprint === fingerprint, STUCK);
    return new Promise<RunEnd>((resolve) => {
      let trace: Trace | undefined;
      const call = this.#hosting.invoke(
        target,
        { ...post, text: JSON.stringify(post.body), requests: requestsIn(post.body) },
        {
          keepsNothing: true,
          logged: (id) => run.logged(id),
          send: (json) => run.hear(json),
          traced(given) {
            trace = given;
          },
          lost: ({ message }) => resolve({ kind: "lost", why: message, wasMeant: this.#halted.has(run) }),
          end: ({ json }) => resolve({ kind: "answered", json: String(json), trace }),
          refuse: (error) => resolve(notStarted(error)),
        },
      );
      const stop = (): void => {
        // A halt ends the whole sandbox, and its words are the ones that the task should have.
        if (hasEnded || this.#halted.has(run)) return;
        timer = setTimeout(stopSandbox, STOP_MS).unref();
        call.cancel();
      };
      run.stopping.signal.addEventListener("abort", () => queueMicrotask(stop));
    }).finally(() => {
      hasEnded = true;
      clearTimeout(timer);
    });
  }
}

const notStarted = (error: unknown): RunEnd => ({
  kind: isStudioError(error) && error.code !== "unavailable" ? "failed" : "postponed",
  why: explained(error).message,
});
