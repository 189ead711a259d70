import { AsyncLocalStorage } from "node:async_hooks";
import type { OutboundStep } from "../outbound/outbound";
import type { ConsoleLine, PersonalInfo } from "./call";
import type { StepLog } from "./step-log";

/** What the globals `fetch` and `console` know of the call whose code is running. */
export interface CallScope {
  steps: OutboundStep[];
  print: ((line: ConsoleLine) => void) | undefined;
  /** The tools that it calls share this count. */
  printed: { lines: number };
  log: StepLog | undefined;
  personal?: PersonalInfo;
  /** The index of the step that is the innermost `ctx.call`. */
  within?: number;
}

const scopes = new AsyncLocalStorage<CallScope>();

export const currentCall = (): CallScope | undefined => scopes.getStore();

export const inCallScope = <T>(scope: CallScope, work: () => T): T => scopes.run(scope, work);
