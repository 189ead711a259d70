import type { ServerEvent } from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import type { Changes } from "@/lib/base/changes";
import { StudioError } from "@/lib/base/errors";
import type { Keyring } from "@/lib/base/keyring";
import type { Problems } from "@/lib/builds/problems";
import type { CallLog } from "@/lib/calls/call-log";
import { noSuchServer } from "@/lib/db/current-server";
import type { Database } from "@/lib/db/database";
import type { VersionContent } from "@/lib/db/versions";
import type { Drafts } from "@/lib/drafts/drafts";
import { sandboxSpec } from "@/lib/hosting/spec";
import type { Wanted } from "@/lib/sandbox/pool";
import type { Stores } from "@/lib/settings/stores";
import { limits } from "@/runtime/definition/limits";
import { ITEM_LISTS } from "@/runtime/definition/types";
import { Front } from "@/runtime/server/front/front";
import { serverInfo } from "@/runtime/server/identity";
import { askingVersion, calledTools, type Posted } from "./messages";
import type { ServerState } from "./server-cache";
import { WorkingSets } from "./working-sets";

/** One URL of one server, as it stands for this request. */
export interface Endpoint {
  /** "live", "draft" or "v3". */
  label: string;
  version: number | null;
  front: Front;
  wanted: Wanted;
}

export interface EndpointParts {
  db: Database;
  changes: Changes;
  keyring: Keyring;
  drafts: Drafts;
  problems: Problems;
  calls: CallLog;
  stores: Stores;
}

export const slotOf = (serverId: string, label: string): string => `${serverId}/${label}`;

/** Works out what an endpoint serves now, and keeps the Front that outlives it. */
export class Endpoints {
  readonly #parts: EndpointParts;
  /** Versions that may still be waiting for answers. No other is started for a caller. */
  readonly #latelyLive = new LRUCache<string, true>({ max: 10_000, ttl: limits.maxTimeoutMs + limits.answerMs });
  readonly #workingSets = new WorkingSets();
  readonly #fronts = new Map<string, Front>();

  constructor(parts: EndpointParts) {
    this.#parts = parts;
  }

  /** A call finishes on the version that it began on, so a request that answers questions goes to the one that asked them. */
  async resolve(state: ServerState, label: string, posted: Posted): Promise<Endpoint> {
    const asking = askingVersion(posted);
    const { server, env, stamp } = state;
    const current = await this.#locate(state, label);
    const finishing = label === "live" && asking !== current.version && this.#latelyLive.has(`${server.id}/${asking}`);
    const { version, revision } = finishing ? { version: asking as number, revision: undefined } : current;
    const only =
      revision === undefined ? undefined : this.#workingSets.choose(server.id, revision, calledTools(posted));
    const front = this.#front(server.id, label);
    // Trying a fixed version in the playground must not touch what callers have stored, or what the live values lead to.
    const side = label === "live" ? "live" : "draft";
    const wanted: Wanted = {
      slot: slotOf(server.id, finishing ? `live-v${version}` : label),
      fingerprint: `${version ?? revision}/${only ? "some" : "all"}/${stamp[side]}`,
      spec: async () => ({
        ...sandboxSpec(
          server,
          await this.#content(state, version, only),
          env[side],
          this.#parts.keyring.derive("state", server.id, side),
        ),
        edited: version === null,
      }),
      owner: {
        print: (line) => this.#parts.calls.print(server.id, label, line),
        store: (request) => this.#parts.stores.serve(server.id, side, request),
        publish: (event) => this.#parts.changes.announce(server.id, "event", { event: [label, event] }),
      },
    };
    return { label, version, front, wanted };
  }

  announceNewLists(serverId: string, label: string): void {
    for (const list of ITEM_LISTS) this.publish(serverId, label, { kind: `${list}_list_changed` });
  }

  publish(serverId: string, label: string, event: ServerEvent): void {
    this.#fronts.get(slotOf(serverId, label))?.bus.publish(event);
  }

  /** For a version that was live until now. */
  noteLive(serverId: string, version: number): void {
    this.#latelyLive.set(`${serverId}/${version}`, true);
  }

  async closeStreams(isSlot: (slot: string) => boolean, forget = false): Promise<void> {
    const fronts = [...this.#fronts].filter(([slot]) => isSlot(slot));
    if (forget) for (const [slot] of fronts) this.#fronts.delete(slot);
    await Promise.all(fronts.map(([, front]) => front.closeStreams()));
  }

  async #locate({ server }: ServerState, label: string): Promise<{ version: number | null; revision?: number }> {
    const { db } = this.#parts;
    if (label === "live") {
      if (server.liveVersion !== null) return { version: server.liveVersion };
      throw new StudioError("not_found", `The server "${server.name}" has not been published yet.`);
    }
    if (label === "draft") {
      // Read afresh, so that a call always serves the latest save.
      const latest = await db.servers.find({ id: server.id });
      if (!latest) throw noSuchServer(server.name);
      return { version: null, revision: latest.revision };
    }
    const version = Number(label.slice(1));
    if (await db.versions.summary(server.id, version)) return { version };
    throw new StudioError("not_found", `The server "${server.name}" has no version ${version}.`);
  }

  async #content({ server }: ServerState, version: number | null, only: string[] | undefined): Promise<VersionContent> {
    const { db, drafts, problems } = this.#parts;
    if (version === null) {
      const draft = await drafts.read(server);
      this.#workingSets.noteSize(server.id, draft.definition);
      return {
        definition: draft.definition,
        ...(await (only ? problems.build(draft, only) : problems.analysis(draft))),
      };
    }
    const content = await db.versions.content(server.id, version);
    if (!content) throw noSuchServer(server.name);
    return content;
  }

  #front(serverId: string, label: string): Front {
    const { db, keyring } = this.#parts;
    const slot = slotOf(serverId, label);
    let front = this.#fronts.get(slot);
    if (!front) {
      front = new Front(keyring.derive("sessions", slot), async () => {
        const server = await db.servers.find({ id: serverId });
        const version = label === "live" ? server?.liveVersion : Number(label.slice(1));
        const definition = version
          ? (await db.versions.content(serverId, version))?.definition
          : await db.drafts.head(serverId);
        return serverInfo(definition ?? { format: 1, name: "deleted" });
      });
      this.#fronts.set(slot, front);
    }
    return front;
  }
}
