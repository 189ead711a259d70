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
import type { SandboxRequest } from "@/lib/sandbox/spec";
import type { Side } from "@/lib/settings/env-values";
import type { Stores } from "@/lib/settings/stores";
import { limits } from "@/runtime/definition/limits";
import { viewUri } from "@/runtime/definition/views";
import { isModern, type RpcRequest } from "@/runtime/dispatch/rpc";
import { innerCall } from "@/runtime/search/search-tools";
import { CALL_METHODS } from "@/runtime/server/call";
import { versionOfState } from "@/runtime/server/questions/state";
import type { Place } from "@/runtime/tasks/task";
import { revocableOf } from "./revocable";
import type { ServerState } from "./server-cache";
import { sandboxSpec } from "./spec";
import { WorkingSets } from "./working-sets";

/** One endpoint of one server, as it stands for one call. */
export interface Target {
  state: ServerState;
  /** The label is "live", "draft", or one like "v3". */
  label: string;
  /** The draft has no version. */
  version: number | null;
  sandbox: SandboxRequest;
}

export interface TargetParts {
  db: Database;
  changes: Changes;
  keyring: Keyring;
  drafts: Drafts;
  problems: Problems;
  calls: CallLog;
  stores: Stores;
}

export const slotOf = (serverId: string, label: string): string => `${serverId}/${label}`;

export const serverOfSlot = (slot: string): string => slot.slice(0, Math.max(0, slot.indexOf("/")));

/** Trying a fixed version in the playground must not touch what callers have stored, or what the live values lead to. */
export const sideOfSlot = (slot: string): Side => (slot.includes("/live") ? "live" : "draft");

const taskSlotName = ({ endpoint, version }: Omit<Place, "serverId">): string => `${endpoint}-${version ?? ""}-tasks`;

export const isTaskSlot = (slot: string): boolean => slot.endsWith("-tasks");

/** Finds the version that asked the questions which this POST answers. The runtime refuses a state that lies about it. */
function askingVersion([request, other]: RpcRequest[]): number | undefined {
  if (request?.params.requestState === undefined || other || !isModern(request)) return undefined;
  return (
    (CALL_METHODS.some((method) => method === request.method) && versionOfState(request.params.requestState)) ||
    undefined
  );
}

/** With each that call_tool names, in case the server searches its tools. */
export function calledTools(requests: RpcRequest[]): string[] {
  // Every call passes here, and flatMap would cost it a hundredth of its time.
  const names: unknown[] = [];
  for (const { method, params } of requests)
    if (method === "tools/call") names.push(params.name, innerCall(params)?.name);
  return names.filter((name) => typeof name === "string");
}

/** A view is built with its tool. */
const viewedTools = (requests: RpcRequest[], server: string): string[] =>
  requests.flatMap(({ params: { uri } }) =>
    typeof uri === "string" && uri.startsWith(viewUri(server, "")) ? [uri.slice(viewUri(server, "").length)] : [],
  );

/** Works out what an endpoint serves now. */
export class Targets {
  readonly #parts: TargetParts;
  /** These versions may still be waiting for answers. No other is started for a caller. */
  readonly #latelyLive = new LRUCache<string, true>({ max: 10_000, ttl: limits.maxTimeoutMs + limits.answerMs });
  readonly #workingSets = new WorkingSets();
  readonly #live = new WeakMap<ServerState, Target>();

  constructor(parts: TargetParts) {
    this.#parts = parts;
  }

  /** A call finishes on the version that it began on, so a request that answers questions goes to the one that asked them. */
  live(state: ServerState, requests: RpcRequest[]): Target {
    const { id, name, liveVersion } = state.server;
    if (liveVersion === null) throw new StudioError("not_found", `The server "${name}" has not been published yet.`);
    const asking = askingVersion(requests);
    if (asking !== undefined && asking !== liveVersion && this.#latelyLive.has(`${id}/${asking}`))
      return this.formerlyLive(state, asking);
    if (!this.#live.has(state)) this.#live.set(state, this.#target(state, "live", "live", { version: liveVersion }));
    return this.#live.get(state) as Target;
  }

  formerlyLive(state: ServerState, version: number): Target {
    return this.#target(state, "live", `live-v${version}`, { version });
  }

  /** `label` is "draft", or names a fixed version. */
  async other(state: ServerState, label: string, requests: RpcRequest[]): Promise<Target> {
    const [{ db }, { id, name }] = [this.#parts, state.server];
    if (label === "draft") {
      // The revision is read afresh, so that a call always serves the latest save.
      const { revision } = (await db.servers.find({ id })) ?? {};
      if (revision === undefined) throw noSuchServer(name);
      const only = this.#workingSets.choose(id, revision, [...calledTools(requests), ...viewedTools(requests, name)]);
      return this.#target(state, label, label, { version: null, revision, only });
    }
    const version = Number(label.slice(1));
    if (await db.versions.summary(id, version)) return this.#target(state, label, label, { version });
    throw new StudioError("not_found", `The server "${name}" has no version ${version}.`);
  }

  /** Tasks have sandboxes of their own, so that no publish touches them, and no ordinary call takes them down. */
  async forTask(state: ServerState, { endpoint, version }: Place): Promise<Target> {
    if (version !== null) return this.#target(state, endpoint, taskSlotName({ endpoint, version }), { version });
    const { revision } = (await this.#parts.db.servers.find({ id: state.server.id })) ?? {};
    return this.#target(state, endpoint, taskSlotName({ endpoint, version }), { version, revision });
  }

  /** Call it for a version that was live until now. */
  noteLive(serverId: string, version: number): void {
    this.#latelyLive.set(`${serverId}/${version}`, true);
  }

  #target(
    state: ServerState,
    label: string,
    slotName: string,
    { version, revision, only }: { version: number | null; revision?: number; only?: string[] },
  ): Target {
    const [{ calls, changes, keyring, stores }, { server, env, stamp, revocable }] = [this.#parts, state];
    const slot = slotOf(server.id, slotName);
    const side = sideOfSlot(slot);
    const sandbox: SandboxRequest = {
      slot,
      fingerprint: `${version ?? revision}/${only ? "some" : "all"}/${stamp[side]}`,
      revocable: revocable[side],
      spec: async () => {
        const content = await this.#content(state, version, only);
        // Otherwise, removing a value that only the draft uses would stop the live version's calls.
        sandbox.revocable = revocableOf(server, env[side], side, content.definition);
        const stateKey = keyring.derive("state", server.id, side);
        const edited = version === null && !isTaskSlot(slot);
        return { ...sandboxSpec(server, content, env[side], stateKey), edited, answersLists: edited };
      },
      owner: {
        print: (line) => calls.print(server.id, label, line),
        store: (request) => stores.serve(server.id, side, request),
        publish: (event) => changes.announce(server.id, "event", { event: [label, event] }),
      },
    };
    return { state, label, version, sandbox };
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
}
