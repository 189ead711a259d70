import { randomBytes } from "node:crypto";
import { homedir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { format } from "node:util";
import type { BundleModule } from "../../bundle/interface";
import type { Caller } from "../../definition/authoring";
import { resolveEnv, secretsIn } from "../../definition/env";
import { own } from "../../definition/json";
import { InputError } from "../../definition/text";
import type { Definition } from "../../definition/types";
import type { Served } from "../../dispatch/sdk-server";
import type { Drivers } from "../../handlers/drivers";
import type { SearchCalls } from "../../search/search-calls";
import type { Platform, Trace } from "../../server/call";
import { CALLER_VARIABLES } from "../../server/caller";
import { Runtime } from "../../server/runtime";
import { FileStore } from "./file-store";
import type { PackageTasks } from "./package-tasks";

/** What a built package hands to the runtime. */
export interface PackagedServer {
  definition: Definition;
  bundle: BundleModule;
  drivers: Drivers;
  command: string;
  version: string;
  /** Only a package that has tasks gives it. */
  openTasks?(runtime: Runtime, dir: string): PackageTasks;
  /** Only a package with `toolSearch` gives it. */
  SearchCalls?: typeof SearchCalls;
}

export interface OpenServer extends Served {
  runtime: Runtime;
  tasks: PackageTasks | undefined;
}

export type Environment = Readonly<Record<string, string | undefined>>;

export const STORE_VARIABLE = "MCP_STORE_FILE";

/** A package has one caller, whom the environment describes. */
export function localCaller(environment: Environment): Caller {
  const [email, groups] = [environment[CALLER_VARIABLES.email]?.trim(), environment[CALLER_VARIABLES.groups]?.trim()];
  const names = groups?.split(",").flatMap((name) => name.trim() || []);
  return { type: "local", id: "local", ...(email && { email: email.toLowerCase() }), ...(groups && { groups: names }) };
}

export function report(text: string): void {
  process.stderr.write(`${text}\n`);
}

/** A package has no call log, so a handler's own error, with its stack, and a call that ran out of time go to standard error. */
export function reportFailure({ outcome, message, stack }: Trace): void {
  if (outcome === "error" && stack) report(`${message}\n${stack}`);
  else if (message && (outcome === "timeout" || outcome === "refused")) report(message);
}

/** Throws an InputError that names every missing value. Hosts pass a blank setting as an empty text, so that is unset. */
export function openServer(
  { definition, bundle, drivers, command, openTasks, SearchCalls }: PackagedServer,
  environment: Environment,
  publish: Platform["publish"],
): OpenServer {
  const { values: env, missing } = resolveEnv(definition, (name) => own(environment, name) || undefined);
  if (missing.length > 0) throw new InputError(`Set these in the environment: ${missing.join(", ")}`);
  const secrets = secretsIn(definition, env);
  const dataDir = environment.XDG_DATA_HOME || join(environment.HOME || homedir(), ".local/share");
  const storeFile = environment[STORE_VARIABLE] || join(dataDir, command, "store.json");
  const store = new FileStore(storeFile);
  // The key ends with the process, and so does every state that it sealed, so claims need last no longer.
  const stateKey = randomBytes(32).toString("base64");
  const claimed = new Set<string>();
  const claim: Platform["claim"] = async (id, forMs) => {
    if (claimed.has(id)) return false;
    claimed.add(id);
    void sleep(forMs, id, { ref: false }).then(() => claimed.delete(id));
    return true;
  };
  const runtime = new Runtime({
    definition,
    bundle,
    drivers,
    env,
    secrets,
    stateKey,
    platform: { publish, store, claim },
  });
  runtime.platform.search = SearchCalls && new SearchCalls(definition);
  const tasks = openTasks?.(runtime, `${storeFile}.tasks`);
  return { listings: runtime.listings, runtime, tasks, extensionsFor: tasks?.extensionsFor };
}

/** As in the studio's sandbox, an error in one handler's timer or stray promise must not end every other call. */
export function surviveStrayErrors({ mask }: Runtime): void {
  process.on("uncaughtException", (error) => report(mask(format("Uncaught", error))));
  // Otherwise a closed standard error would be reported to itself without end.
  process.stderr.on("error", () => {});
}
