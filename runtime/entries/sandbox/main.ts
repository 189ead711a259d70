// The program that every sandbox runs, under Deno. It is fixed: the author's bundle arrives over the control
// connection only after file access is gone, because Deno does not check the imports of a main module.

import process from "node:process";
import { format } from "node:util";
import { isObject } from "../../definition/json";
import { createMask } from "../../definition/mask";
import type { CallInfo } from "../../server/call";
import { describeFailure } from "../../server/failure";
import { createHttpServe, type HttpServe } from "../../server/http";
import { Runtime } from "../../server/runtime";
import type { Driver } from "../../server/sql/driver";
import { Placeholders } from "../../testing/placeholders";
import { runTest, type TestSubject } from "../../testing/run-test";
import { ConsoleCapture } from "./console";
import { Control } from "./control";
import { FetchCapture } from "./fetch-capture";
import { FetchRecorder } from "./fetch-recorder";
import { CALL_HEADER, type Inbound, type Load } from "./messages";
import { PlainCalls } from "./plain-calls";
import { RemoteStore } from "./remote-store";
import { warmUp } from "./warm-up";

const [httpSocket, controlSocket] = Deno.args as [string, string];

// The gateway sends no request before it has heard "ready".
let serve: HttpServe;
let plain: PlainCalls;
let subject!: Omit<TestSubject, "timeoutMs">;

Deno.serve({ path: httpSocket, onListen() {} }, async (request) => {
  const info: CallInfo = JSON.parse(decodeURIComponent(request.headers.get(CALL_HEADER) as string));
  const body: unknown = await request.json();
  if (info.session) for (const message of [body].flat().filter(isObject)) plain.relay(info.session, message);
  return serve(request, body, info);
});
const control = new Control(await Deno.connect({ transport: "unix", path: controlSocket }));
const store = new RemoteStore(control);
Deno.permissions.revokeSync({ name: "read" });
Deno.permissions.revokeSync({ name: "write" });

const importCode = <Module>(code: string): Promise<Module> =>
  import(URL.createObjectURL(new Blob([code], { type: "text/javascript" })));

async function load({ code, drivers: driverCode, eager, ...options }: Load): Promise<void> {
  const mask = createMask(options.secrets);
  const output = new ConsoleCapture(control, mask);
  const requests = new FetchCapture(mask);
  const recorder = new FetchRecorder(new Placeholders(options.definition.env ?? [], options.env, options.secrets));
  const drivers = Object.fromEntries(
    Object.entries(driverCode).map(([name, source]) => [name, () => importCode<Driver>(source)]),
  );
  subject = { ...options, drivers, store: store.backend, loadBundle: () => importCode(code) };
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
    if (eager) for (file of bundle.handlers.keys()) await runtime.items.load(file as string);
    serve = createHttpServe(runtime);
    plain = new PlainCalls(runtime, control);
    control.send({ type: "ready" });
  } catch (error) {
    control.send({ type: "failed", trace: describeFailure(error, mask), file });
  }
}

function take(message: Inbound): Promise<void> | undefined {
  // Awaited, so that it has put `fetch` back before a load can come.
  if (message.type === "warm") return warmUp();
  if (message.type === "call") void plain.serve(message);
  else if (message.type === "cancel") plain.cancel(message.call);
  else if (message.type === "ping") control.send({ type: "pong" });
  else if (message.type === "stored") store.receive(message);
  else if (message.type === "load") void load(message);
  else
    void runTest(message.test, { ...subject, timeoutMs: message.timeoutMs }).then((result) =>
      control.send({ type: "tested", result }),
    );
}

await control.listen(take).finally(() => Deno.exit(0));
