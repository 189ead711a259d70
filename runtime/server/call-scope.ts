import { AsyncLocalStorage } from "node:async_hooks";
import type { OutboundStep } from "../outbound/outbound";
import type { ConsoleLine } from "./call";

/** What the globals `fetch` and `console` know of the call whose code is running. */
export interface CallScope {
  steps: OutboundStep[];
  print: ((line: ConsoleLine) => void) | undefined;
  /** How many lines the call has printed. */
  lines: number;
}

const scopes = new AsyncLocalStorage<CallScope>();

export const currentCall = (): CallScope | undefined => scopes.getStore();

export const inCallScope = <T>(scope: CallScope, work: () => T): T => scopes.run(scope, work);
