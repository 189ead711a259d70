import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { StudioError } from "@/lib/base/errors";
import { firstIdAt, timeOfId } from "@/lib/base/ids";
import { log } from "@/lib/base/log";
import type { CallFilter } from "@/lib/db/calls";
import type { Database } from "@/lib/db/database";
import { BusyMap } from "@/runtime/server/busy-map";
import type { ConsoleLine } from "@/runtime/server/call";
import { Causes } from "./causes";
import { type CallEntry, fromStored, toStored } from "./entry";
import { LogQueue } from "./log-queue";
import { type CallFacts, OpenCall } from "./open-call";
import { RefusalCounts } from "./refusal-counts";
import { type CallStats, periodOf, Summary } from "./stats";

const FLUSH_MS = 250;
const CLOSE_MS = 10_000;
const STATS_BATCH = 2_000;
const KEPT_CALLS = 100_000;
const KEPT_MS = 30 * 24 * 3_600_000;
const [FIRST_PRUNE_MS, PRUNE_MS] = [20_000, 10 * 60_000];
const KEPT_SERVER_LINES = 200;

export interface ServerLine extends ConsoleLine {
  at: string;
  endpoint: string;
}

const withoutPayloads = (entry: CallEntry): CallEntry => ({
  ...entry,
  withoutPayloads: true,
  arguments: undefined,
  result: undefined,
  requests: entry.recording === undefined ? undefined : entry.requests,
  steps: entry.recording === undefined ? undefined : entry.steps,
});

/** An error's message can quote an answer or a row. The status that an API gave is all that is kept of one. */
function withoutPersonal(entry: CallEntry): CallEntry {
  const { error, outcome } = entry;
  const mayQuote = outcome === "error" || outcome === "invalid_result" || outcome === "invalid_arguments";
  const lead = /^The API answered \d{3}\b/.exec(error?.message ?? "")?.[0];
  const message = `${lead ? `${lead}. The rest of the` : "The"} message is left out, since it may hold this person's data.`;
  return { ...withoutPayloads(entry), error: error && mayQuote ? { ...error, message } : error };
}

const finishing = (call: OpenCall): Promise<unknown> =>
  Promise.race([new Promise((resolve) => call.onFinish(resolve)), sleep(3_000, null, { ref: false })]);

/** Entries are written in batches, so a call never waits for the database. Reading sees every finished call. */
export class CallLog {
  readonly refusals = new RefusalCounts();
  readonly #db: Database;
  readonly #open = new BusyMap<OpenCall>();
  readonly #serverLines = new LRUCache<string, ServerLine[]>({ max: 200 });
  readonly #timers = [
    setInterval(() => void this.#flush(), FLUSH_MS).unref(),
    setInterval(() => void this.#prune(), PRUNE_MS).unref(),
    // Otherwise a studio that never runs for long would never prune.
    setTimeout(() => void this.#prune(), FIRST_PRUNE_MS).unref(),
  ];
  readonly #queue = new LogQueue();
  /** By server, until the count is written. */
  readonly #dropped = new Map<string, number>();
  #writing: Promise<void> = Promise.resolve();
  /** The write that follows the one under way. All who ask meanwhile share it. */
  #next: Promise<void> | undefined;
  #failing = false;
  droppedSinceStart = 0;

  constructor(db: Database) {
    this.#db = db;
  }

  get inFlight(): number {
    return this.#open.size;
  }

  get queued(): number {
    return this.#queue.length;
  }

  /**
   * Without `payloads`, what was sent and answered is left out, but for the requests of a run that the playground records.
   * Without `personal`, it is left out of a call that acted as its caller.
   */
  begin(serverId: string, facts: CallFacts, payloads = true, personal = false): OpenCall {
    const call = new OpenCall(facts);
    this.#open.set(call.id, call);
    call.onFinish((entry) => {
      this.#open.delete(call.id);
      // The playground will ask for it at once, perhaps through another replica.
      if (facts.endpoint !== "live" && this.#db.notices) queueMicrotask(() => void this.#flush());
      const kept = entry.personal && !personal ? withoutPersonal(entry) : payloads ? entry : withoutPayloads(entry);
      if (this.#queue.add(toStored(serverId, kept))) return;
      this.#dropped.set(serverId, (this.#dropped.get(serverId) ?? 0) + 1);
      this.droppedSinceStart++;
    });
    return call;
  }

  async page(
    serverId: string,
    limit: number,
    cursor?: string,
    filter: CallFilter = {},
    sort: "time" | "duration" = "time",
  ): Promise<{ calls: CallEntry[]; nextCursor?: string }> {
    await this.settle(serverId);
    const rows = await this.#db.calls[sort === "time" ? "page" : "slowest"](serverId, limit + 1, cursor, filter);
    const calls = rows.slice(0, limit).map((row) => ({ ...fromStored(row), recording: undefined }));
    return { calls, nextCursor: rows.length > limit ? calls.at(-1)?.id : undefined };
  }

  /** The period is the filter's own, as far as that has one, and otherwise the last `hours`. */
  async stats(serverId: string, hours: number, filter: CallFilter): Promise<CallStats> {
    await this.settle(serverId);
    const period = periodOf(hours);
    const to = filter.to ?? period[1];
    const from = Math.min(filter.from ?? Math.max(0, to - hours * 3_600_000), to - 1);
    const [{ calls }, summary, causes] = [this.#db, new Summary(from, to), new Causes()];
    // It reads a little at a time, so that other queries and calls get a turn.
    const inSteps = async <Row extends { id: string }>(
      read: (range: [string, string]) => Promise<Row[]>,
      take: (row: Row) => void,
    ): Promise<void> => {
      for (let [before, more] = [firstIdAt(Math.ceil(to)), true]; more; await sleep(0)) {
        const rows = await read([firstIdAt(Math.max(0, Math.ceil(from))), before]);
        rows.forEach(take);
        [before, more] = [rows.at(-1)?.id ?? "", rows.length === STATS_BATCH];
      }
    };
    await inSteps(
      (range) => calls.timings(serverId, STATS_BATCH, range, filter),
      (row) => summary.add(timeOfId(row.id), row),
    );
    await inSteps(
      (range) => calls.failures(serverId, STATS_BATCH, range, filter),
      (row) => causes.add(row),
    );
    return { ...(await summary.read()), causes: causes.commonest() };
  }

  /** Resolves once all that has finished is in the database. With a server, that includes its counted refusals. */
  settle(serverId?: string): Promise<void> {
    if (serverId) this.refusals.settle(serverId);
    return this.#flush();
  }

  async liveCounts(serverId: string, days: number): Promise<Map<string, number>> {
    await this.#flush();
    return this.#db.calls.liveCounts(serverId, firstIdAt(Date.now() - days * 24 * 3_600_000));
  }

  /** Waits a moment for a call that is still open, since a client that has just cancelled one may already ask for it. */
  async find(serverId: string, id: string): Promise<CallEntry> {
    const open = this.#open.get(id);
    if (open) await finishing(open);
    await this.#flush();
    let row = await this.#db.calls.find(serverId, id);
    // Another replica may have served it, and not have written it yet.
    for (let tries = this.#db.notices ? 30 : 0; !row && tries > 0; tries--) {
      await sleep(50);
      row = await this.#db.calls.find(serverId, id);
    }
    if (!row) throw new StudioError("not_found", "The log has no finished call with this id.");
    return fromStored(row);
  }

  /** Keeps, in memory only, the latest lines that were printed outside any call. */
  print(serverId: string, endpoint: string, line: ConsoleLine): void {
    const lines = this.serverLines(serverId);
    lines.push({ ...line, text: line.text.slice(0, 4_096), at: new Date().toISOString(), endpoint });
    if (lines.length > KEPT_SERVER_LINES) lines.shift();
    this.#serverLines.set(serverId, lines);
  }

  serverLines(serverId: string): ServerLine[] {
    return this.#serverLines.get(serverId) ?? [];
  }

  async close(): Promise<void> {
    for (const timer of this.#timers) clearInterval(timer);
    this.refusals.close();
    await Promise.race([this.#flush(), sleep(CLOSE_MS, null, { ref: false })]);
    if (this.queued > 0) log.error({ lost: this.queued }, "Mortise stopped before it could write the call log out");
  }

  #flush(): Promise<void> {
    this.#next ??= this.#writing.then(() => {
      this.#next = undefined;
      return this.#write();
    });
    this.#writing = this.#next;
    return this.#next;
  }

  async #write(): Promise<void> {
    try {
      for (let left = this.#queue.length; left > 0; ) {
        const batch = this.#queue.nextBatch();
        await this.#db.calls.addMany(batch);
        this.#queue.removeOldest(batch.length);
        left -= batch.length;
      }
      for (const [serverId, dropped] of [...this.#dropped]) {
        await this.#db.servers.countDroppedCalls(serverId, dropped);
        log.warn({ serverId, dropped }, "The call log fell behind and dropped entries");
        const since = (this.#dropped.get(serverId) ?? 0) - dropped;
        if (since > 0) this.#dropped.set(serverId, since);
        else this.#dropped.delete(serverId);
      }
      this.#failing = false;
    } catch (error) {
      if (!this.#failing) log.error({ err: error }, "The call log could not be written, and will be tried again");
      this.#failing = true;
    }
  }

  async #prune(): Promise<void> {
    try {
      await this.#db.calls.prune(KEPT_CALLS, firstIdAt(Date.now() - KEPT_MS));
    } catch (error) {
      log.error({ err: error }, "The call log could not be pruned");
    }
  }
}
