import type { ServerExtension } from "@modelcontextprotocol/server";
import { Dispatcher } from "../../dispatch/dispatcher";
import type { McpPost } from "../../dispatch/sink";
import type { CallInfo, Trace } from "../../server/call";
import type { Runtime } from "../../server/runtime";
import { TaskDesk } from "../../tasks/desk";
import type { Run, RunEnd } from "../../tasks/run";
import type { Place } from "../../tasks/task";
import { TaskCalls } from "../../tasks/task-calls";
import { report, reportFailure } from "./server";
import { TaskFiles, THIS_PROCESS } from "./task-files";

/** The tasks of a package, which run in its own process. Only a package that has some carries this code. */
export class PackageTasks {
  readonly #place: Place;
  readonly #runtime: Runtime;
  readonly #dispatcher: Dispatcher;
  readonly #desk: TaskDesk;
  readonly #halts = new Set<(why: string) => void>();

  /** `build` changes with the package's code and definition. */
  constructor(runtime: Runtime, dir: string, build: number) {
    this.#place = { serverId: "", endpoint: "live", version: build };
    this.#runtime = runtime;
    this.#dispatcher = new Dispatcher({ listings: runtime.listings, runtime });
    this.#desk = new TaskDesk({
      runner: THIS_PROCESS,
      store: new TaskFiles(dir),
      hasLeases: false,
      run: (run, post) => this.#run(run, post),
      halt: (why) => {
        for (const halt of this.#halts) halt(why);
      },
      report: (error) => report(runtime.mask(`Tasks could not be read or written: ${error}`)),
    });
    runtime.platform.tasks = new TaskCalls((info, request) =>
      this.#desk.serve(this.#place, info, request, (name) => this.#runtime.items.catalog.tools.get(name)),
    );
  }

  readonly extensionsFor = (info: CallInfo): ServerExtension[] => [this.#desk.extension(this.#place, info)];

  close(): Promise<void> {
    return this.#desk.runner.close("The server was stopped.");
  }

  async #run(run: Run, post: McpPost): Promise<RunEnd> {
    if (run.task.version !== this.#place.version)
      return { kind: "failed", why: "The package has changed since the task began, so it cannot go on." };
    let halt!: (why: string) => void;
    const ending = new Promise<RunEnd>((resolve) => {
      let trace: Trace | undefined;
      let isHalted = false;
      halt = (why) => {
        isHalted = true;
        resolve({ kind: "lost", why, wasMeant: true });
      };
      this.#halts.add(halt);
      const call = this.#dispatcher.dispatch(post, {
        send: (json) => run.hear(json),
        trace(_index, given) {
          trace = given;
          reportFailure(given);
        },
        end: ({ json }) => resolve({ kind: "answered", json, trace }),
      });
      // A handler that will be resumed must not hear of a cancellation, and undo its work.
      run.stopping.signal.addEventListener("abort", () => queueMicrotask(() => isHalted || call.cancel()));
    });
    return ending.finally(() => this.#halts.delete(halt));
  }
}
