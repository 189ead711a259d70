import type { NewCall } from "@/lib/db/calls";

interface Amount {
  entries: number;
  characters: number;
}

const SERVER_SHARE: Amount = { entries: 20_000, characters: 32_000_000 };
const WHOLE: Amount = { entries: 100_000, characters: 128_000_000 };
/** A batch is turned into text on the gateway's thread, so it is kept small. */
const BATCH: Amount = { entries: 500, characters: 500_000 };

const isFull = (held: Amount, most: Amount): boolean =>
  held.entries >= most.entries || held.characters >= most.characters;

function count(amount: Amount, { detail, name }: NewCall, sign: 1 | -1): void {
  amount.entries += sign;
  amount.characters += sign * (detail.length + name.length);
}

/** The entries that wait to be written. Each server has a share, so that one server's flood drops only its own entries. */
export class LogQueue {
  readonly #calls: NewCall[] = [];
  readonly #total: Amount = { entries: 0, characters: 0 };
  readonly #byServer = new Map<string, Amount>();

  get length(): number {
    return this.#calls.length;
  }

  /** It returns false if there is no room. */
  add(call: NewCall): boolean {
    const own = this.#byServer.get(call.serverId) ?? { entries: 0, characters: 0 };
    if (isFull(own, SERVER_SHARE) || isFull(this.#total, WHOLE)) return false;
    this.#byServer.set(call.serverId, own);
    count(own, call, 1);
    count(this.#total, call, 1);
    this.#calls.push(call);
    return true;
  }

  /** Returns the oldest entries, which stay in the queue until they are removed. */
  nextBatch(): NewCall[] {
    const taken: Amount = { entries: 0, characters: 0 };
    while (taken.entries < this.length && !isFull(taken, BATCH)) count(taken, this.#calls[taken.entries] as NewCall, 1);
    return this.#calls.slice(0, taken.entries);
  }

  removeOldest(entries: number): void {
    for (const call of this.#calls.splice(0, entries)) {
      const own = this.#byServer.get(call.serverId) as Amount;
      count(own, call, -1);
      count(this.#total, call, -1);
      if (own.entries === 0) this.#byServer.delete(call.serverId);
    }
  }
}
