import type { CallFacts, OpenCall } from "./open-call";

const WINDOW_MS = 15_000;
/** A caller chooses the names that it calls, so past this many kinds a server's refusals are counted together. */
const MOST_KINDS = 10;

interface Counted {
  facts: CallFacts;
  message: string;
  /** It is begun at the first refusal that is counted, and so has that one's time. */
  entry?: OpenCall;
}

/**
 * Logging each refusal of a flood would push the real calls out of the log. So the first of a kind gets an entry at once, and
 * those that follow are counted in one entry for every few seconds.
 */
export class RefusalCounts {
  readonly #byServer = new Map<string, Map<string, Counted>>();
  readonly #timer = setInterval(() => this.#turn(), WINDOW_MS).unref();

  /** It gives the entry's id, unless the refusal is only counted. */
  add(serverId: string, facts: CallFacts, message: string, begin: (facts: CallFacts) => OpenCall): string | undefined {
    const kinds = this.#byServer.get(serverId) ?? new Map<string, Counted>();
    this.#byServer.set(serverId, kinds);
    const exact = JSON.stringify([facts.endpoint, facts.caller.id, facts.name, message.replace(/\d+/g, "")]);
    const isOther = !kinds.has(exact) && kinds.size >= MOST_KINDS;
    const key = isOther ? "" : exact;
    const counted = kinds.get(key);
    if (counted) {
      counted.entry ??= begin(counted.facts);
      counted.entry.count = (counted.entry.count ?? 0) + 1;
      return undefined;
    }
    const mixed = {
      ...facts,
      name: "",
      caller: { type: "anonymous", id: "several", name: "Several callers" },
    } as const;
    kinds.set(key, {
      facts: { ...(isOther ? mixed : facts), arguments: undefined },
      message: isOther ? "These were refused for several reasons." : message,
    });
    const first = begin(facts);
    first.finish({ outcome: "refused", message });
    return first.id;
  }

  /** Ends the entries that are being counted, so that whoever reads the log sees them. */
  settle(serverId?: string): void {
    for (const kinds of serverId ? [this.#byServer.get(serverId)] : this.#byServer.values())
      for (const counted of kinds?.values() ?? []) {
        counted.entry?.finish({ outcome: "refused", message: counted.message });
        counted.entry = undefined;
      }
  }

  close(): void {
    clearInterval(this.#timer);
    this.settle();
  }

  #turn(): void {
    for (const [serverId, kinds] of this.#byServer) {
      for (const [key, { entry }] of kinds) if (!entry) kinds.delete(key);
      if (kinds.size === 0) this.#byServer.delete(serverId);
    }
    this.settle();
  }
}
