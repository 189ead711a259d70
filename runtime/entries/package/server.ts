import process from "node:process";
import { format } from "node:util";
import type { BundleModule } from "../../bundle/interface";
import type { Caller } from "../../definition/authoring";
import { resolveEnv } from "../../definition/env";
import { own } from "../../definition/json";
import { InputError } from "../../definition/text";
import type { Definition } from "../../definition/types";
import type { Host } from "../../server/call";
import { Runtime } from "../../server/runtime";

/** What a built package hands to the runtime. */
export interface PackagedServer {
  definition: Definition;
  bundle: BundleModule;
  command: string;
  version: string;
}

export type Environment = Readonly<Record<string, string | undefined>>;

export const LOCAL: Caller = { type: "local", id: "local" };

export function report(text: string): void {
  process.stderr.write(`${text}\n`);
}

/** Throws an InputError that names every missing value. Hosts pass a blank setting as an empty text, so that is unset. */
export function openRuntime(
  { definition, bundle }: PackagedServer,
  environment: Environment,
  host: Omit<Host, "trace">,
): Runtime {
  const { values: env, missing } = resolveEnv(definition, (name) => own(environment, name) || undefined);
  if (missing.length > 0) throw new InputError(`Set these in the environment: ${missing.join(", ")}`);
  const secrets = (definition.env ?? []).flatMap(({ name, secret }) => (secret && own(env, name)) || []);
  const trace: Host["trace"] = (_key, { outcome, message, stack }) => {
    if (outcome === "error" && stack) report(`${message}\n${stack}`);
  };
  return new Runtime({ definition, bundle, env, secrets, host: { ...host, trace } });
}

/** As in the studio's sandbox, an error in one handler's timer or stray promise must not end every other call. */
export function surviveStrayErrors({ mask }: Runtime): void {
  process.on("uncaughtException", (error) => report(mask(format("Uncaught", error))));
  // Otherwise a closed standard error would be reported to itself without end.
  process.stderr.on("error", () => {});
}
