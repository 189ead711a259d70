import type { Implementation } from "@modelcontextprotocol/server";
import { ADMIN_TOKEN_PERSON } from "@/lib/auth/auth";
import { StudioError } from "@/lib/base/errors";
import { log } from "@/lib/base/log";
import type { CallEntry } from "@/lib/calls/entry";
import type { CallFacts, OpenCall } from "@/lib/calls/open-call";
import type { ServerRecord } from "@/lib/db/servers";
import type { SandboxPool } from "@/lib/sandbox/pool";
import type { OwnServices } from "@/lib/sandbox/surroundings";
import type { ConnectLinks } from "@/lib/secrets/connect-links";
import { PersonalCall } from "@/lib/secrets/personal-call";
import type { PersonalValues } from "@/lib/secrets/personal-values";
import type { PersonalVariable } from "@/lib/secrets/terms";
import type { EnvValues } from "@/lib/settings/env-values";
import type { Dispatcher } from "@/runtime/dispatch/dispatcher";
import { runsHandler } from "@/runtime/dispatch/methods";
import { addresseeOf, type RpcRequest } from "@/runtime/dispatch/rpc";
import type { McpPost } from "@/runtime/dispatch/sink";
import { innerCall } from "@/runtime/search/search-tools";
import type { CallInfo, Session } from "@/runtime/server/call";
import { serverInfo } from "@/runtime/server/identity";
import { isTaskId } from "@/runtime/tasks/task";
import { describeCall } from "./call-facts";
import { type CallSink, Invocation } from "./invocation";
import { PublishedLists } from "./published-lists";
import { ServerCache } from "./server-cache";
import { calledTools, type Target, type TargetParts, Targets } from "./targets";
import type { TaskService } from "./task-service";
import { Upkeep } from "./upkeep";

/** This many calls to one endpoint may run or wait at once. */
const MOST_OPEN_CALLS = 4_000;

export interface HostingParts extends TargetParts {
  envValues: EnvValues;
  sandboxes: SandboxPool;
  personalValues: PersonalValues;
  connectLinks: ConnectLinks;
  own: OwnServices;
  onCall(server: ServerRecord, entry: CallEntry): void;
}

/** One POST, from a caller who has been admitted. */
export interface HostedCall extends Omit<McpPost, "info"> {
  /** The body as it came, so that every number stays as it was written. */
  text: string;
  requests: RpcRequest[];
  /** The server's own time limit and version are added to it. */
  info: Omit<CallInfo, "timeoutMs" | "version"> & Partial<Pick<CallInfo, "timeoutMs">>;
}

export interface Cancellable {
  cancel(): void;
}

const NOTHING_TO_CANCEL: Cancellable = { cancel() {} };

/** Runs calls on endpoints and logs them. It knows nothing of HTTP responses, so anything in the studio can make a call. */
export class Hosting {
  readonly servers: ServerCache;
  readonly targets: Targets;
  /** Tasks run through this class, so they are given to it afterwards. */
  tasks: TaskService | undefined;
  readonly #parts: HostingParts;
  readonly #lists: PublishedLists;
  readonly #upkeep: Upkeep;
  /** How many calls are open, by slot. */
  readonly #open = new Map<string, number>();

  constructor(parts: HostingParts) {
    const { db, changes, envValues, sandboxes } = parts;
    this.#parts = parts;
    this.servers = new ServerCache(db, envValues, changes);
    this.targets = new Targets(parts);
    this.#lists = new PublishedLists(db);
    this.#upkeep = new Upkeep(db, this.servers, sandboxes);
    changes.subscribe((change) => {
      const { serverId, what, replaced } = change;
      if (replaced) this.targets.noteLive(serverId, replaced);
      if (what === "unknown") this.servers.expireAll();
      else if (what !== "draft" && what !== "event") this.servers.drop(serverId);
      this.#upkeep.onChange(change);
    });
  }

  /** Serves one POST, and tells `sink` all that comes of it. */
  invoke(target: Target, call: HostedCall, sink: CallSink): Cancellable {
    const { state, version, sandbox } = target;
    const info: CallInfo = Object.assign(
      { timeoutMs: state.server.timeoutMs, version: version ?? undefined },
      call.info,
    );
    if (call.requests.length === 1 && call.requests[0]?.method.startsWith("tasks/") && this.tasks) {
      this.tasks.answer(target, { headers: call.headers, body: call.body, info }, sink);
      return NOTHING_TO_CANCEL;
    }
    // A batch may hold replies and cancellations for calls in the sandbox, or a hundred long lists.
    const needsNoSandbox = version !== null && !Array.isArray(call.body) && !call.requests.some(runsHandler);
    if (needsNoSandbox && this.#describe(target, { ...call, info }, sink)) return NOTHING_TO_CANCEL;
    const open = this.#open.get(sandbox.slot) ?? 0;
    if (open >= MOST_OPEN_CALLS) {
      const message = `This server already has ${MOST_OPEN_CALLS.toLocaleString("en")} calls running or waiting. Try again in a moment.`;
      this.logRefusal(target, call.requests, info, message);
      sink.refuse(new StudioError("unavailable", message));
      return NOTHING_TO_CANCEL;
    }
    this.#open.set(sandbox.slot, open + 1);
    const requests = call.requests.map((request) => {
      const facts = this.#factsOf(target, request, info);
      const params = request.method === "tools/call" && innerCall(request.params);
      const inner = params ? describeCall({ ...request, params }, state.mask) : undefined;
      return Object.assign(addresseeOf(request), { entry: facts && this.#begin(target, facts), inner });
    });
    for (const { entry } of requests) if (entry) sink.logged?.(entry.id);
    const lease = this.#parts.sandboxes.acquire(sandbox);
    // The server changed while this call was on its way, so its sandbox may have been given too much.
    if (state.outdated) void this.#upkeep.review(state.server.id);
    const invocation = new Invocation(requests, sink, state.mask, lease, this.#closing(sandbox.slot));
    if (info.caller.type === "user" && info.caller.id !== ADMIN_TOKEN_PERSON.id)
      invocation.openPersonal = this.#personalOf(target, info.caller.id);
    invocation.tools = calledTools(call.requests);
    invocation.task = this.#taskOf(target, info);
    invocation.start({ headers: call.headers, info }, call.text);
    return invocation;
  }

  /** Logs the requests of a POST that was turned away, and returns the id of the last entry. Without any, it was not read. */
  logRefusal(
    target: Pick<Target, "state" | "label" | "version">,
    requests: RpcRequest[] | undefined,
    info: HostedCall["info"],
    message: string,
  ): string | undefined {
    const { state, label: endpoint, version } = target;
    const unread: CallFacts = { endpoint, version, method: "request", name: "", caller: info.caller, client: null };
    const all = requests ? requests.flatMap((request) => this.#factsOf(target, request, info) ?? []) : [unread];
    const begin = (facts: CallFacts): OpenCall => this.#begin(target, facts);
    return all.map((facts) => this.#parts.calls.refusals.add(state.server.id, facts, message, begin)).at(-1);
  }

  /** Passes a 2025-era client's reply or cancellation to whichever sandbox has the call that it concerns. It starts none. */
  relay({ sandbox: { slot } }: Target, session: Session, text: string): void {
    const taken = this.#parts.sandboxes.busy(slot).map((sandbox) => sandbox.relay(session, text));
    if (taken.includes(false)) throw new StudioError("unavailable", "The server is too busy. Try again in a moment.");
  }

  /** A publish or a rollback may take the polling tool away, so a task's own version then answers for it. */
  async targetOfCheck(live: Target, [request]: RpcRequest[]): Promise<Target> {
    const { state, version } = live;
    if ((await this.#lists.get(state.server, version as number)).served.listings.checksTasks) return live;
    const { id } = Object(request?.params.arguments);
    const task = isTaskId(id) ? await this.#parts.db.tasks.find(String(id)) : undefined;
    const isOwn = task?.serverId === state.server.id && task.endpoint === "live";
    return isOwn ? this.targets.formerlyLive(state, task.version as number) : live;
  }

  async serverInfo({ state: { server }, version }: Target): Promise<Implementation> {
    if (version !== null) return (await this.#lists.get(server, version)).served.listings.serverInfo;
    return serverInfo((await this.#parts.db.drafts.head(server.id)) ?? { format: 1, name: server.name });
  }

  /** Answers from a version's prepared lists. It returns false where a running sandbox can answer sooner. */
  #describe({ state, version, sandbox }: Target, post: McpPost, sink: CallSink): boolean {
    const lists = this.#lists.get(state.server, version as number);
    const serve = (dispatcher: Dispatcher): void =>
      void dispatcher.dispatch(post, {
        send: (json) => sink.send(json),
        end: (answer) => sink.end(answer),
        trace() {},
      });
    if (!(lists instanceof Promise)) serve(lists);
    else if (!this.#parts.sandboxes.isRunning(sandbox)) lists.then(serve, (error) => sink.refuse(error));
    else {
      // Preparing needs the database, and a running server goes on answering while that is away.
      lists.catch(() => {});
      return false;
    }
    return true;
  }

  /** It is a method of its own, so that the function which it makes keeps no request body alive. */
  #closing(slot: string): () => void {
    return () => {
      const left = (this.#open.get(slot) as number) - 1;
      if (left > 0) this.#open.set(slot, left);
      else this.#open.delete(slot);
    };
  }

  /** It too is a method of its own, for the same reason. */
  #personalOf({ state: { server, env }, label }: Target, userId: string): Invocation["openPersonal"] {
    return async (all) => {
      const [{ personalValues, connectLinks, own }, side] = [this.#parts, label === "live" ? "live" : "draft"] as const;
      const [link, variables] = [connectLinks.make(server, userId, label), all as PersonalVariable[]];
      const call = new PersonalCall(personalValues, { server, side, env: env[side], own, userId, link, variables });
      await call.recheck();
      return call;
    };
  }

  #taskOf(target: Target, info: CallInfo): Invocation["task"] {
    return (request, toolOf) => (this.tasks as TaskService).serve(target, info, request, toolOf);
  }

  #factsOf(
    { state, label, version }: Pick<Target, "state" | "label" | "version">,
    request: RpcRequest,
    { caller, session, runsAs, task }: HostedCall["info"],
  ): CallFacts | undefined {
    const facts = describeCall(request, state.mask);
    if (!facts) return undefined;
    const client = facts.client ?? session?.clientName ?? null;
    const ranAs = runsAs ? { email: caller.email, groups: caller.groups } : undefined;
    return Object.assign(facts, { client, caller, endpoint: label, version, ranAs, task: task?.id });
  }

  #begin({ state: { server }, label }: Pick<Target, "state" | "label">, facts: CallFacts): OpenCall {
    const call = this.#parts.calls.begin(server.id, facts, server.logPayloads, server.logPersonal || label !== "live");
    call.onFinish((entry) => this.#report(server, entry));
    return call;
  }

  /** Tells the operator, who gets no arguments, results or messages. */
  #report(record: ServerRecord, entry: CallEntry): void {
    this.#parts.onCall(record, entry);
    const server = record.name;
    const { id, endpoint, version, method, name, outcome, durationMs } = entry;
    const level = outcome === "crashed" || outcome === "out_of_memory" ? "warn" : "info";
    log[level]({ call: id, server, endpoint, version, method, name, outcome, durationMs }, "A call ended");
  }
}
