import { createHash, randomUUID } from "node:crypto";
import { isObject } from "../../definition/json";
import { limits, mebibytes } from "../../definition/limits";
import { CallFailure } from "../failure";
import { seal, unseal } from "../seal";
import type { Memory } from "./round";

/** A call's memory, as a modern client holds it between rounds. */
export interface State extends Memory {
  /** New in each round, so that a round can be made good for one use. */
  id: string;
  expiresAt: number;
}

/** Names a call whatever order a client sends its arguments in. */
export function bindingOf(caller: string, method: string, subject: unknown): string {
  const sorted = (_key: string, value: unknown): unknown =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return createHash("sha256")
    .update(JSON.stringify([caller, method, subject], sorted))
    .digest("base64");
}

/**
 * Encrypted, since what `once` returned may be private. The key is the server's own, so no other can open it. Only
 * `version` can be read, by a gateway that sends the next round to the version that asked.
 */
export function sealState(key: Uint8Array, binding: string, memory: Memory, version = 0): string {
  const state: State = { ...memory, id: randomUUID(), expiresAt: Date.now() + limits.answerMs };
  const sealed = `${version}.${seal(key, `${version}.${binding}`, JSON.stringify(state))}`;
  if (sealed.length <= limits.stateBytes) return sealed;
  throw new CallFailure(
    "invalid_result",
    `A call's answers and ctx.once() values can be ${mebibytes(limits.stateBytes)} at most.`,
  );
}

export function versionOfState(sealed: unknown): number {
  return Number(typeof sealed === "string" ? /^(\d{1,9})\./.exec(sealed)?.[1] : undefined);
}

export function openState(key: Uint8Array, binding: string, sealed: string): State {
  let state: State;
  try {
    const prefix = `${versionOfState(sealed)}.`;
    state = JSON.parse(unseal(key, prefix + binding, sealed.slice(prefix.length)));
  } catch {
    throw new CallFailure("refused", "The requestState was changed, or belongs to another call. Start the call again.");
  }
  if (state.expiresAt > Date.now()) return state;
  throw new CallFailure(
    "refused",
    `The question expired after ${limits.answerMs / 60_000} minutes. Start the call again.`,
  );
}
