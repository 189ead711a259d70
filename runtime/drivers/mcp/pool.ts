import type { PriorDiscovery } from "@modelcontextprotocol/client";
import { limits } from "../../definition/limits";
import type { McpCall, McpPool, McpReply } from "../../handlers/mcp/driver";
import { Connection } from "./connection";

const [IDLE_MS, SWEEP_MS] = [5 * 60_000, 5_000];
/** A question that has waited this long for its answer gives up its connection to a call that needs one. */
const QUESTION_MS = 2 * 60_000;

/** The protocol has a server answer 404 for a session that it has lost, and many answer 400. Either way, nothing ran. */
const isLostSession = (reply: McpReply): boolean =>
  "error" in reply &&
  (reply.error.status === 404 ||
    (reply.error.status === 400 && /session|not initiali[sz]ed/i.test(reply.error.message)));

const restedMs = ({ usedAt }: Connection): number => performance.now() - usedAt;

/**
 * A connection serves one caller, and one call at a time. A 2025-era server's question does not say which call it is for, so
 * only in this way is it sure to reach the right person.
 */
export class Pool implements McpPool {
  readonly #most: number;
  /** The oldest comes first. */
  readonly #all = new Set<Connection>();
  /** No call is using these, and the longest unused comes first. One that has a ticket waits for a person's answer. */
  readonly #resting = new Set<Connection>();
  readonly #waiting = new Map<McpCall, (connection: Connection) => void>();
  readonly #sweeper = setInterval(() => this.#sweep(), SWEEP_MS);
  /** The era that the server turned out to speak. */
  #prior: PriorDiscovery | undefined;

  constructor(most: number) {
    this.#most = most;
    this.#sweeper.unref?.();
  }

  async call(call: McpCall): Promise<McpReply> {
    const { ticket } = call.request;
    if (ticket !== undefined) {
      const asking = [...this.#resting].find((each) => each.ticket === ticket);
      if (!asking)
        throw new Error(
          "It is no longer waiting for this answer. The call may have run in part, and was not repeated.",
        );
      this.#resting.delete(asking);
      return this.#use(asking, call);
    }
    const connection = this.#take(call) ?? (await this.#wait(call));
    const { hadSession } = connection;
    const reply = await this.#use(connection, call);
    if (!hadSession || !isLostSession(reply)) return reply;
    for (const each of this.#resting) if (each.caller === call.caller && !each.ticket) void this.#drop(each);
    return this.#use(this.#take(call) ?? (await this.#wait(call)), call);
  }

  async close(): Promise<void> {
    clearInterval(this.#sweeper);
    await Promise.all([...this.#all].map((each) => this.#drop(each)));
  }

  /** A caller's oldest session comes first, since the server may keep state in it. No caller gets all the connections. */
  #take(call: McpCall): Connection | undefined {
    const own = [...this.#all].filter(({ caller }) => caller === call.caller);
    const kept = own.find((each) => this.#resting.has(each) && !each.ticket && !each.isLost);
    if (kept && this.#resting.delete(kept)) return kept;
    const hasShare = own.length >= Math.ceil(this.#most * 0.75);
    if (hasShare || this.#all.size >= this.#most) {
      const resting = [...this.#resting].filter((each) => !hasShare || each.caller === call.caller);
      const spare =
        resting.find((each) => !each.ticket || each.isLost) ?? resting.find((each) => restedMs(each) > QUESTION_MS);
      if (!spare) return undefined;
      void this.#drop(spare);
    }
    const connection = new Connection(call, this.#prior);
    this.#all.add(connection);
    return connection;
  }

  #wait(call: McpCall): Promise<Connection> {
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        this.#waiting.delete(call);
        reject(call.signal.reason);
      };
      call.signal.throwIfAborted();
      call.signal.addEventListener("abort", leave);
      this.#waiting.set(call, (connection) => {
        call.signal.removeEventListener("abort", leave);
        resolve(connection);
      });
    });
  }

  #startWaiting(): void {
    const refused = new Set<string>();
    for (const [call, start] of this.#waiting) {
      const connection = refused.has(call.caller) ? undefined : this.#take(call);
      if (connection && this.#waiting.delete(call)) start(connection);
      else refused.add(call.caller);
      if (this.#all.size >= this.#most && this.#resting.size === 0) return;
    }
  }

  async #use(connection: Connection, call: McpCall): Promise<McpReply> {
    try {
      return await connection.run(call);
    } finally {
      // After a failure, the server may have been replaced by one of the other era.
      if (!call.signal.aborted) this.#prior = connection.isLost ? undefined : connection.prior;
      const { ticket, isLost } = connection;
      if (isLost) void this.#drop(connection);
      else this.#resting.add(connection);
      if (ticket)
        call.cancelled?.addEventListener("abort", () => connection.ticket === ticket && this.#drop(connection));
      this.#startWaiting();
    }
  }

  #sweep(): void {
    for (const each of this.#resting)
      if (each.isLost || restedMs(each) > (each.ticket ? limits.answerMs : IDLE_MS)) void this.#drop(each);
    this.#startWaiting();
  }

  async #drop(connection: Connection): Promise<void> {
    this.#resting.delete(connection);
    if (this.#all.delete(connection)) await connection.close();
  }
}
