import { LRUCache } from "lru-cache";
import type { Address } from "@/lib/auth/address";
import type { AuditTrail } from "@/lib/auth/audit";
import { StudioError } from "@/lib/base/errors";
import { newId, timeOfId } from "@/lib/base/ids";
import { log } from "@/lib/base/log";
import type { CallLog } from "@/lib/calls/call-log";
import { type CallEntry, readCause } from "@/lib/calls/entry";
import type { StoredOutage } from "@/lib/db/alerts";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import { onlyListed } from "@/runtime/definition/types";
import type { AlertUrls } from "./alert-urls";
import { failingText, recoveredText, testText } from "./messages";
import { sendWaiting } from "./outbox";
import { type Ended, FAULTS, hasRecovered, SAMPLE, type Trouble, troubleIn } from "./verdict";

const TICK_MS = 5_000;
/** It is longer than the longest task, so that a task's run is still found when it ends. */
const LOOK_BACK_MS = 25 * 3_600_000;
const MOST_SUSPECTS = 200;

interface Parts {
  db: Database;
  calls: CallLog;
  audit: AuditTrail;
  address: Address;
  urls: AlertUrls;
}

/** Notices when a live tool starts failing and when it recovers. It judges by the log, which all replicas share. */
export class Outages {
  readonly #parts: Parts;
  /** By server, the tools that have failed here since the last tick. */
  #suspects = new Map<string, Set<string>>();
  /** The names by which each published version's tools can be called. */
  readonly #served = new LRUCache<string, Set<string>>({ max: 200 });
  readonly #timer = setInterval(() => void this.#tick(), TICK_MS).unref();
  #isBusy = false;
  #isFailing = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  hear(serverId: string, { endpoint, method, name, outcome }: CallEntry): void {
    if (outcome === "ok" || endpoint !== "live" || method !== "tools/call" || !FAULTS.includes(outcome)) return;
    const tools = this.#suspects.get(serverId) ?? new Set<string>();
    if (tools.size < MOST_SUSPECTS) this.#suspects.set(serverId, tools.add(name));
  }

  async sendTest(server: ServerRecord): Promise<void> {
    const fault = await this.#parts.urls.send(server, testText(this.#placeOf(server)));
    if (fault) throw new StudioError("cannot_connect", fault);
  }

  close(): void {
    clearInterval(this.#timer);
  }

  async #tick(): Promise<void> {
    if (this.#isBusy) return;
    const [{ db, calls, urls }, suspects] = [this.#parts, this.#suspects];
    this.#isBusy = true;
    this.#suspects = new Map();
    try {
      await calls.settle();
      const open = await db.alerts.openOutages();
      for (const serverId of new Set([...suspects.keys(), ...open.map((outage) => outage.serverId)]))
        await this.#judge(serverId, suspects.get(serverId));
      await sendWaiting(db, urls);
      this.#isFailing = false;
    } catch (error) {
      for (const [serverId, tools] of suspects)
        this.#suspects.set(serverId, new Set([...tools, ...(this.#suspects.get(serverId) ?? [])]));
      if (!this.#isFailing) log.error({ err: error }, "Outages could not be looked for");
      this.#isFailing = true;
    }
    this.#isBusy = false;
  }

  async #judge(serverId: string, suspects = new Set<string>()): Promise<void> {
    const { db, audit } = this.#parts;
    const server = await db.servers.find({ id: serverId });
    if (!server) return;
    const [served, known, now] = [await this.#toolsOf(server), await db.alerts.outagesOf(serverId), Date.now()];
    const [began, ended]: [[string, Trouble][], (StoredOutage & { isGone: boolean })[]] = [[], []];
    for (const tool of [...suspects].filter((name) => served.has(name))) {
      const last = known.find((outage) => outage.tool === tool);
      const trouble =
        last?.endedAt === null ? undefined : troubleIn(await this.#callsOf(serverId, tool, last?.endedAt));
      if (trouble) began.push([tool, trouble]);
    }
    for (const outage of known.filter(({ endedAt }) => !endedAt)) {
      const isGone = !served.has(outage.tool);
      if (isGone || hasRecovered(await this.#callsOf(serverId, outage.tool), now)) ended.push({ ...outage, isGone });
    }
    if (began.length + ended.length === 0) return;
    const [place, [mark]] = [this.#placeOf(server), await audit.marks(server, 0, now + 1, 1)];
    const stillFailing = known.flatMap(({ tool, endedAt }) =>
      endedAt || ended.some((each) => each.tool === tool) ? [] : [tool],
    );
    const isFirst = await db.transaction(async ({ alerts }) => {
      // Another replica may have come to the same verdict meanwhile.
      const sorted = (outages: StoredOutage[]): string =>
        outages
          .map((outage) => JSON.stringify(outage))
          .sort()
          .join();
      if (sorted(await alerts.outagesOf(serverId)) !== sorted(known)) return false;
      for (const [tool, { since }] of began)
        await alerts.putOutage({ serverId, tool, since: new Date(since), endedAt: null });
      for (const { tool, since } of ended) await alerts.putOutage({ serverId, tool, since, endedAt: new Date(now) });
      const texts = [
        ended.length > 0 && recoveredText(place, ended, stillFailing),
        began.length > 0 && failingText(place, began, mark),
      ];
      for (const text of (await alerts.url(serverId)) ? texts : [])
        if (text) await alerts.add({ id: newId(), serverId, text, dueAt: new Date(now) });
      return true;
    }, `outages ${serverId}`);
    if (!isFirst)
      return void this.#suspects.set(serverId, new Set([...suspects, ...(this.#suspects.get(serverId) ?? [])]));
    for (const [tool, { outcome, upstreamStatus }] of began)
      log.warn({ server: server.name, tool, outcome, upstreamStatus }, "A live tool is failing");
    for (const { tool } of ended) log.warn({ server: server.name, tool }, "A live tool is no longer failing");
  }

  /** The newest first, by when they ended. Those that ended before `after` belong to an outage that is over. */
  async #callsOf(serverId: string, tool: string, after?: Date): Promise<Ended[]> {
    const rows = await this.#parts.db.calls.latest(
      serverId,
      tool,
      ["ok", ...FAULTS],
      Date.now() - LOOK_BACK_MS,
      SAMPLE,
    );
    return rows
      .map(({ id, outcome, cause, durationMs }) => ({ at: timeOfId(id) + durationMs, outcome, ...readCause(cause) }))
      .filter(({ at }) => at > (after?.getTime() ?? 0))
      .sort((a, b) => b.at - a.at);
  }

  async #toolsOf({ id, liveVersion }: ServerRecord): Promise<Set<string>> {
    const key = `${id}/${liveVersion}`;
    if (!this.#served.has(key)) {
      const source = await this.#parts.db.versions.source(id, liveVersion);
      const tools = (source && onlyListed(source.definition).tools) ?? [];
      this.#served.set(key, new Set(tools.flatMap(({ name, aliases = [] }) => [name, ...aliases])));
    }
    return this.#served.get(key) as Set<string>;
  }

  #placeOf({ name }: ServerRecord): { server: string; calls: string } {
    return { server: name, calls: `${this.#parts.address.url}/servers/${name}/calls` };
  }
}
