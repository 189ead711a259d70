import process from "node:process";
import { format } from "node:util";
import { createMask } from "../../definition/mask";
import type { Driver } from "../../handlers/sql/driver";
import { describeFailure } from "../../server/failure";
import { createHttpServe, type HttpServe } from "../../server/http";
import { Runtime } from "../../server/runtime";
import { Placeholders } from "../../testing/placeholders";
import type { TestSubject } from "../../testing/run-test";
import { ConsoleCapture } from "./console";
import type { Control } from "./control";
import { FetchCapture } from "./fetch-capture";
import { FetchRecorder } from "./fetch-recorder";
import type { Load, Outbound } from "./messages";
import { PlainCalls } from "./plain-calls";
import type { RemoteStore } from "./remote-store";

export type ImportCode = <Module>(code: string) => Promise<Module>;

/** The three ways into a server. */
export interface Loaded {
  http: HttpServe;
  plain: PlainCalls;
  subject: Omit<TestSubject, "timeoutMs">;
}

/** Once for a process, since it takes over `console`, `fetch` and `process.env`. */
export async function load(
  { code, drivers: driverCode, eager, ...options }: Load,
  control: Control,
  store: RemoteStore,
  importCode: ImportCode,
): Promise<Loaded | Extract<Outbound, { type: "failed" }>> {
  const mask = createMask(options.secrets);
  const output = new ConsoleCapture(control, mask);
  const requests = new FetchCapture(mask);
  const recorder = new FetchRecorder(new Placeholders(options.definition.env ?? [], options.env, options.secrets));
  const drivers = Object.fromEntries(
    Object.entries(driverCode).map(([name, source]) => [name, () => importCode<Driver>(source)]),
  );
  const subject: Loaded["subject"] = { ...options, drivers, store: store.backend, loadBundle: () => importCode(code) };
  // Left alone, a stray error in a timer or a dropped idle connection would end the process and every call in it.
  addEventListener("error", (event) => {
    event.preventDefault();
    output.print("error", () => format("Uncaught", event.error));
  });
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    output.print("error", () => format("Unhandled rejection:", event.reason));
  });
  // For libraries that read their settings there.
  process.env = { ...options.env } as NodeJS.ProcessEnv;

  let file: string | undefined;
  try {
    const bundle = await subject.loadBundle();
    const runtime = new Runtime({
      ...options,
      bundle,
      drivers,
      host: {
        around(key, run, { record }) {
          const watched = (): ReturnType<typeof run> => requests.around(key, () => output.around(key, run));
          return record ? recorder.around(key, watched) : watched();
        },
        trace: (call, trace) =>
          // A plain call's answer follows at once, and one write takes both.
          control[plain.has(call) ? "queue" : "send"]({
            type: "trace",
            call,
            trace: { ...trace, requests: requests.take(call), recording: recorder.take(call) },
          }),
        store: store.backend,
        claim: store.claim,
        publish: (event) => control.send({ type: "event", event }),
      },
    });
    const plain: PlainCalls = new PlainCalls(runtime, control);
    if (eager) for (file of bundle.handlers.keys()) await runtime.items.load(file as string);
    return { http: createHttpServe(runtime), plain, subject };
  } catch (error) {
    return { type: "failed", trace: describeFailure(error, mask, options.ownPorts), file };
  }
}
