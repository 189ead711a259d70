import type { PriorDiscovery } from "@modelcontextprotocol/client";
import { limits } from "../../definition/limits";
import type { McpCall, McpPool, McpReply } from "../../handlers/mcp/driver";
import { Connection } from "./connection";

const MOST_CONNECTIONS = 64;
const [IDLE_MS, SWEEP_MS] = [5 * 60_000, 30_000];

/** The protocol has a server answer 404 for a session that it has lost, and many answer 400. Either way, nothing ran. */
const isLostSession = (reply: McpReply): boolean =>
  "error" in reply &&
  (reply.error.status === 404 || (reply.error.status === 400 && /session/i.test(reply.error.message)));

/**
 * A connection serves one caller, and one call at a time. A 2025-era server's question does not say which call it is for, so
 * only in this way is it sure to reach the right person.
 */
export class Pool implements McpPool {
  /** The connections that no call is using, the longest unused first. One that has a ticket waits for a person's answer. */
  readonly #resting = new Set<Connection>();
  readonly #waiting = new Set<() => void>();
  #busy = 0;
  /** The era that the server turned out to speak. */
  #prior: PriorDiscovery | undefined;
  #sweeper: ReturnType<typeof setInterval> | undefined;

  async call(call: McpCall): Promise<McpReply> {
    const { ticket } = call.request;
    if (ticket !== undefined) {
      const asking = this.#take((each) => each.ticket === ticket);
      if (!asking)
        throw new Error(
          "It is no longer waiting for this answer. The call may have run in part, and was not repeated.",
        );
      return this.#use(asking, call);
    }
    while (this.#busy >= MOST_CONNECTIONS) await this.#turn(call.signal);
    const kept = this.#take((each) => each.caller === call.caller && !each.ticket && !each.isLost);
    if (!kept) return this.#use(this.#open(call), call);
    const reply = await this.#use(kept, call);
    if (!kept.hadSession || !isLostSession(reply)) return reply;
    while (this.#busy >= MOST_CONNECTIONS) await this.#turn(call.signal);
    return this.#use(this.#open(call), call);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#resting].map((each) => this.#drop(each)));
  }

  #take(fits: (connection: Connection) => boolean): Connection | undefined {
    const found = [...this.#resting].findLast(fits);
    if (found) this.#resting.delete(found);
    return found;
  }

  /** An unanswered question gives up its place last, but it cannot keep others out. */
  #open(call: McpCall): Connection {
    if (this.#busy + this.#resting.size >= MOST_CONNECTIONS) {
      const resting = [...this.#resting];
      void this.#drop(resting.find(({ ticket }) => !ticket) ?? (resting[0] as Connection));
    }
    return new Connection(call, this.#prior);
  }

  async #use(connection: Connection, call: McpCall): Promise<McpReply> {
    this.#busy++;
    try {
      return await connection.run(call);
    } finally {
      this.#busy--;
      // After a failure, the server may have been replaced by one of the other era.
      if (!call.signal.aborted) this.#prior = connection.isLost ? undefined : connection.prior;
      if (connection.isLost) void connection.close();
      else this.#resting.add(connection);
      this.#sweeper ??= setInterval(() => this.#sweep(), SWEEP_MS);
      this.#sweeper.unref?.();
      for (const wake of this.#waiting) {
        wake();
        break;
      }
    }
  }

  #turn(signal: AbortSignal): Promise<void> {
    return new Promise<void>((resolve) => {
      const wake = (): void => {
        this.#waiting.delete(wake);
        signal.removeEventListener("abort", wake);
        resolve();
      };
      signal.throwIfAborted();
      signal.addEventListener("abort", wake);
      this.#waiting.add(wake);
    }).then(() => signal.throwIfAborted());
  }

  #sweep(): void {
    for (const each of this.#resting)
      if (each.isLost || performance.now() - each.usedAt > (each.ticket ? limits.answerMs : IDLE_MS))
        void this.#drop(each);
  }

  #drop(connection: Connection): Promise<void> {
    this.#resting.delete(connection);
    return connection.close();
  }
}
