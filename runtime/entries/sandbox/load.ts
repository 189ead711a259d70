import process from "node:process";
import { format } from "node:util";
import { createMask } from "../../definition/mask";
import { hasTasks } from "../../definition/types";
import { Dispatcher } from "../../dispatch/dispatcher";
import { wrapNetwork } from "../../outbound/outbound";
import { Recorder } from "../../outbound/recorder";
import { SearchCalls } from "../../search/search-calls";
import { describeFailure } from "../../server/failure";
import { Runtime } from "../../server/runtime";
import { TaskCalls } from "../../tasks/task-calls";
import { Placeholders } from "../../testing/placeholders";
import type { TestSubject } from "../../testing/run-test";
import type { Channel } from "./channel";
import { captureConsole } from "./console";
import { lockedFetch } from "./locked-fetch";
import type { Load, Outbound } from "./messages";
import type { Relay } from "./relay";
import { RemoteCalls } from "./remote-calls";
import type { RemoteStore } from "./remote-store";
import { RemoteTasks } from "./remote-tasks";
import { sentOnce } from "./sent-once";
import { watchRequests } from "./watch-requests";

export type ImportCode = <Module>(code: string) => Promise<Module>;

export interface Loaded {
  calls: RemoteCalls;
  tasks: RemoteTasks | undefined;
  subject: Omit<TestSubject, "timeoutMs">;
}

/** Call it once in a process, since it takes over `console`, `fetch` and `process.env`. */
export async function load(
  { code, drivers: driverCode, eager, hasLocks, ownOrigins, ...options }: Load,
  channel: Channel,
  store: RemoteStore,
  relay: Relay,
  importCode: ImportCode,
): Promise<Loaded | Extract<Outbound, { type: "failed" }>> {
  const mask = createMask(options.secrets);
  const print = captureConsole(channel, mask);
  wrapNetwork(sentOnce);
  if (hasLocks || ownOrigins) wrapNetwork((network) => lockedFetch(relay, network, hasLocks, ownOrigins));
  const recorder = new Recorder(new Placeholders(options.definition.env ?? [], options.env, options.secrets));
  const drivers = Object.fromEntries(
    Object.entries(driverCode).map(([name, source]) => [name, () => importCode<never>(source)]),
  );
  const subject: Loaded["subject"] = { ...options, drivers, store: store.backend, loadBundle: () => importCode(code) };
  // Left alone, a stray error in a timer or a dropped idle connection would end the process and every call in it.
  addEventListener("error", (event) => {
    event.preventDefault();
    print("error", () => format("Uncaught", event.error));
  });
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    print("error", () => format("Unhandled rejection:", event.reason));
  });
  // Some libraries read their settings there.
  process.env = { ...options.env } as NodeJS.ProcessEnv;

  const tasks = hasTasks(options.definition) ? new RemoteTasks(channel) : undefined;
  let file: string | undefined;
  try {
    const bundle = await subject.loadBundle();
    const runtime = new Runtime({
      ...options,
      bundle,
      drivers,
      platform: {
        watchRequests: (info) => watchRequests(info, mask, recorder),
        store: store.backend,
        claim: store.claim,
        recheck: relay.recheck,
        tasks: tasks && new TaskCalls(tasks.ask),
        search: options.definition.toolSearch ? new SearchCalls(options.definition) : undefined,
        publish: (event) => channel.send({ type: "event", event }),
      },
    });
    if (eager) for (file of bundle.handlers.keys()) await runtime.items.load(file as string);
    return { calls: new RemoteCalls(new Dispatcher({ listings: runtime.listings, runtime }), channel), tasks, subject };
  } catch (error) {
    return { type: "failed", trace: describeFailure(error, mask, options.ownPorts), file };
  }
}
