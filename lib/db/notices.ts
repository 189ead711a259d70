import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { log } from "@/lib/base/log";
import { connectionConfig } from "./postgres-connection";

const CHANNEL = "mortise";
/** A payload must be under 8,000 bytes. */
const PART = /.{1,7900}/g;
const MOST_WAITING = 2_000;
const RETRY_MS = 500;
const PULSE_MS = 5_000;

/** Messages to the other replicas, through LISTEN and NOTIFY. Any of them may be lost, so nothing may depend on one. */
export class Notices {
  readonly #url: string;
  readonly #pool: pg.Pool;
  readonly #sender = randomUUID();
  readonly #closing = new AbortController();
  /** As JSON. A message that is waiting already is not sent twice. */
  readonly #waiting = new Set<string>();
  #sending: Promise<void> | undefined;
  #listening: Promise<void> | undefined;

  constructor(url: string, pool: pg.Pool) {
    this.#url = url;
    this.#pool = pool;
  }

  send(message: object): void {
    if (this.#waiting.size < MOST_WAITING) this.#waiting.add(JSON.stringify(message));
    this.#sending ??= this.#drain();
  }

  /** `onGap` is called each time that listening begins, since whatever came before was missed. */
  listen(onMessage: (message: unknown) => void, onGap: () => void): void {
    this.#listening = (async () => {
      while (!this.#closing.signal.aborted) {
        await this.#listenOnce(onMessage, onGap);
        await sleep(RETRY_MS, null, { signal: this.#closing.signal }).catch(() => {});
      }
    })();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#sending, this.#listening]);
  }

  /** The parts of a batch go in one transaction, so they arrive in order, with no other sender's among them. */
  async #drain(): Promise<void> {
    do {
      const parts = Buffer.from(`[${[...this.#waiting]}]`)
        .toString("base64")
        .match(PART) as string[];
      this.#waiting.clear();
      const payloads = parts.map((part, index) => `${this.#sender} ${parts.length - 1 - index} ${part}`);
      await this.#pool
        .query("SELECT pg_notify($1, payload) FROM unnest($2::text[]) AS payload", [CHANNEL, payloads])
        .catch((error) => log.warn({ err: error }, "The other replicas could not be told of a change"));
    } while (this.#waiting.size > 0);
    this.#sending = undefined;
  }

  /** Returns when the connection is lost, or stops answering. */
  async #listenOnce(onMessage: (message: unknown) => void, onGap: () => void): Promise<void> {
    const client = new pg.Client({ ...connectionConfig(this.#url), query_timeout: PULSE_MS }).on("error", () => {});
    let text = "";
    client.on("notification", ({ payload = "" }) => {
      const [sender, partsLeft, part] = payload.split(" ");
      if (sender === this.#sender) return;
      text += part;
      if (partsLeft !== "0") return;
      const batch = Buffer.from(text, "base64").toString();
      text = "";
      try {
        for (const message of JSON.parse(batch)) onMessage(message);
      } catch (error) {
        log.warn({ err: error }, "A notice from another replica was not understood");
      }
    });
    let pulse: NodeJS.Timeout | undefined;
    try {
      await client.connect();
      await client.query(`LISTEN ${CHANNEL}`);
      onGap();
      pulse = setInterval(() => client.query("SELECT 1").catch(() => client.end()), PULSE_MS);
      await once(client, "end", { signal: this.#closing.signal });
    } catch (error) {
      if (pulse && !this.#closing.signal.aborted) log.warn({ err: error }, "The connection for notices was lost");
    } finally {
      clearInterval(pulse);
      await client.end();
    }
  }
}
