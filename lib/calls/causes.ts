import { timeOfId } from "@/lib/base/ids";
import type { StoredCall } from "@/lib/db/calls";
import { readCause } from "./entry";
import type { Cause } from "./stats";

const MOST_SHOWN = 20;
/** Past this many different messages, further ones are told apart only by item, outcome and status. */
const MOST_MESSAGES = 2_000;

/** Groups failures that come newest first. */
export class Causes {
  readonly #groups = new Map<string, Cause>();

  add({ id, name, outcome, count, cause }: Pick<StoredCall, "id" | "name" | "outcome" | "count" | "cause">): void {
    const { upstreamStatus, summary } = readCause(cause);
    const kind = `${name} ${outcome} ${upstreamStatus}`;
    // A word with a digit in it is an id or a count, which differs from call to call.
    const exact = `${kind} ${summary?.replace(/[\w-]+/g, (word) => (/\d/.test(word) ? "#" : word))}`;
    const key = this.#groups.has(exact) || this.#groups.size < MOST_MESSAGES ? exact : kind;
    const at = new Date(timeOfId(id)).toISOString();
    const group = this.#groups.get(key) ?? {
      name,
      outcome,
      upstreamStatus,
      summary,
      count: 0,
      first: at,
      last: at,
      callId: id,
    };
    this.#groups.set(key, Object.assign(group, { count: group.count + count, first: at }));
  }

  commonest(): Cause[] {
    return [...this.#groups.values()].sort((a, b) => b.count - a.count).slice(0, MOST_SHOWN);
  }
}
