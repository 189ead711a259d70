import { randomUUID } from "node:crypto";
import { ProtocolError } from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import { audit } from "@/lib/auth/audit";
import type { Person } from "@/lib/auth/roles";
import { type Changes, EVERY_SERVER } from "@/lib/base/changes";
import { isStudioError, StudioError } from "@/lib/base/errors";
import type { Keyring } from "@/lib/base/keyring";
import { log } from "@/lib/base/log";
import { noSuchServer } from "@/lib/db/current-server";
import { explained } from "@/lib/db/faults";
import type { ServerRecord } from "@/lib/db/servers";
import type { Hosting } from "@/lib/hosting/hosting";
import type { CallSink } from "@/lib/hosting/invocation";
import type { ServerState } from "@/lib/hosting/server-cache";
import type { Target } from "@/lib/hosting/targets";
import type { TaskService } from "@/lib/hosting/task-service";
import type { SandboxPool } from "@/lib/sandbox/pool";
import type { Definition } from "@/runtime/definition/types";
import { Dispatcher } from "@/runtime/dispatch/dispatcher";
import type { McpPost } from "@/runtime/dispatch/sink";
import { Listings } from "@/runtime/server/listings";
import { TaskDesk } from "@/runtime/tasks/desk";
import type { Place, Task } from "@/runtime/tasks/task";
import { DatabaseStore } from "./database-store";
import { SandboxRuns } from "./sandbox-runs";
import { type AccessParts, taskRefusal } from "./task-access";
import { summaryOf, type TaskSummary } from "./task-summary";

/** A key or a grant can expire with no change to announce, so running tasks are also checked this often. */
const REVIEW_MS = 30_000;
/** A result can be large, so one server has only this many questions about tasks answered at once, and so many waiting. */
const [ANSWERED_AT_ONCE, MOST_WAITING] = [2, 1_000];
const REPORT_MS = 60_000;

interface Parts extends AccessParts {
  changes: Changes;
  keyring: Keyring;
  hosting: Hosting;
  sandboxes: SandboxPool;
  /** How many sandboxes may run. */
  places: number;
}

const placeOf = ({ state, label, version }: Target): Place => ({ serverId: state.server.id, endpoint: label, version });

/** The studio's tasks: for their callers through hosting, and for editors through the API. */
export class Tasks implements TaskService {
  readonly #parts: Parts;
  readonly #store: DatabaseStore;
  readonly #desk: TaskDesk;
  readonly #queues = new LRUCache<string, LimitFunction>({ max: 1_000 });
  readonly #timer: NodeJS.Timeout;
  #reportedAt = 0;

  static async open(parts: Parts): Promise<Tasks> {
    if (!parts.db.notices) await parts.db.tasks.endLeases();
    return new Tasks(parts);
  }

  private constructor(parts: Parts) {
    const { db, changes, keyring, hosting, sandboxes, places } = parts;
    const runs = new SandboxRuns(hosting, sandboxes, places);
    this.#parts = parts;
    this.#store = new DatabaseStore(db, keyring);
    this.#desk = new TaskDesk({
      runner: randomUUID(),
      store: this.#store,
      hasLeases: db.notices !== undefined,
      run: (run, post) => runs.run(run, post, () => this.#stateOf(run.task)),
      halt: (why) => runs.halt(why),
      refusal: async (task) => taskRefusal(parts, await this.#stateOf(task), task),
      report: this.#report,
    });
    const { runner } = this.#desk;
    const reviewRunning = (): void => void runner.review(runner.runs.map(({ task }) => task)).catch(this.#report);
    this.#timer = setInterval(reviewRunning, REVIEW_MS).unref();
    changes.subscribe(({ serverId, what }) => {
      if (what !== "access" && what !== "unknown") return;
      db.tasks
        .unfinished(serverId === EVERY_SERVER ? undefined : serverId)
        .then((rows) => runner.review(rows.map((row) => this.#store.toTask(row))))
        .catch(this.#report);
    });
    hosting.tasks = this;
  }

  answer(target: Target, post: McpPost, sink: CallSink): void {
    const queue = this.#queues.get(target.state.server.id) ?? pLimit(ANSWERED_AT_ONCE);
    this.#queues.set(target.state.server.id, queue);
    if (queue.pendingCount >= MOST_WAITING)
      return sink.refuse(
        new StudioError("unavailable", "This server's tasks are asked about too often. Try again in a moment."),
      );
    queue(async () => {
      const listings = new Listings({ format: 1, ...(await this.#parts.hosting.serverInfo(target)) } as Definition);
      const extensionsFor = () => [this.#desk.extension(placeOf(target), post.info, this.#explain)];
      return new Promise<Parameters<CallSink["end"]>[0]>((end) =>
        new Dispatcher({ listings, extensionsFor }).dispatch(post, { end, send() {}, trace() {} }),
      );
    }).then(
      (answer) => sink.end(answer),
      (error) => sink.refuse(error),
    );
  }

  readonly serve: TaskService["serve"] = (target, info, request, toolOf) =>
    this.#desk.serve(placeOf(target), info, request, toolOf).catch((error) => Promise.reject(this.#explain(error)));

  /** All that are unfinished, and then the newest of the others. */
  async list({ id }: ServerRecord, limit: number): Promise<TaskSummary[]> {
    const { tasks } = this.#parts.db;
    const rows = [...(await tasks.unfinished(id)), ...(await tasks.finished(id, limit))];
    // A task may have ended between the two readings.
    return [...new Map(rows.map((row) => [row.id, summaryOf(this.#store.toTask(row))])).values()];
  }

  async get(server: ServerRecord, id: string): Promise<TaskSummary> {
    const task = await this.#store.find(id);
    if (task?.serverId !== server.id)
      throw new StudioError("not_found", `The server "${server.name}" has no such task.`);
    return summaryOf(task);
  }

  async cancel(server: ServerRecord, person: Person, id: string): Promise<TaskSummary> {
    const { tool } = await this.get(server, id);
    if (await this.#desk.runner.cancel(id, "An editor of the server cancelled it."))
      await audit(this.#parts.db, person, "task.cancel", `${tool} ${id}`, server.name);
    return this.get(server, id);
  }

  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.#desk.runner.close("The studio was stopped.");
  }

  async #stateOf({ serverId }: Task): Promise<ServerState> {
    const server = await this.#parts.db.servers.find({ id: serverId });
    if (!server) throw noSuchServer(serverId);
    return this.#parts.hosting.servers.get(server.name);
  }

  /** A fault of the database's reaches a caller only in our own words. */
  readonly #explain = (error: unknown): Error => {
    if (error instanceof ProtocolError) return error;
    if (!isStudioError(error)) this.#report(error);
    return new Error(explained(error).message);
  };

  /** While the database is away, every tick fails. */
  readonly #report = (error: unknown): void => {
    if (Date.now() - this.#reportedAt < REPORT_MS) return;
    this.#reportedAt = Date.now();
    log.error({ err: error }, "Tasks could not be read or written");
  };
}
