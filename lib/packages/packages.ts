import { LRUCache } from "lru-cache";
import type { Changes } from "@/lib/base/changes";
import { isStudioError, issuesError, StudioError } from "@/lib/base/errors";
import { currentServer } from "@/lib/db/current-server";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import { editHead } from "@/lib/drafts/draft-edits";
import type { Draft, Drafts } from "@/lib/drafts/drafts";
import { isObject, own, pointer } from "@/runtime/definition/json";
import { jsonFile } from "@/runtime/definition/text";
import { LOCKFILE_KEY } from "@/runtime/definition/types";
import { portableLockfile } from "@/runtime/project/lockfile";
import { declarationFiles } from "./declaration-files";
import { type Dependencies, type Installation, Installer, keyOf, pins } from "./installer";
import { dependencyFault, type Lockfile } from "./rules";

export interface PackagesView {
  /** `version` is the one that is pinned, once it has been installed. */
  packages: { name: string; range: string; version?: string }[];
  /** While npm runs: how many answers it has had from the registry. */
  installing?: { fetched: number };
}

function checkDependencies(dependencies: Dependencies): void {
  const issues = Object.entries(dependencies).flatMap(([name, range]) => {
    const message = dependencyFault(name, range);
    return message ? [{ path: pointer("dependencies", name), message }] : [];
  });
  if (issues.length > 0) throw issuesError("cannot_install", "Nothing was installed.", issues);
}

/** The npm packages of drafts. The database holds what each is pinned to. */
export class Packages {
  readonly #db: Database;
  readonly #changes: Changes;
  readonly #drafts: Drafts;
  readonly #installer: Installer;
  readonly #queues = new Map<string, Promise<unknown>>();
  readonly #progress = new Map<string, { fetched: number }>();
  /** So that each edit of a draft does not wait for the same failure again. */
  readonly #failures = new LRUCache<string, StudioError>({ max: 100, ttl: 30_000 });

  constructor(db: Database, changes: Changes, drafts: Drafts, cacheDir: string) {
    this.#db = db;
    this.#changes = changes;
    this.#drafts = drafts;
    this.#installer = new Installer(cacheDir);
    changes.subscribe(({ serverId, what }) => {
      if (what === "deleted") this.#inTurn(serverId, () => this.#installer.forget(serverId)).catch(() => {});
    });
  }

  /** Installs them unless they are there. Rejects with the code `cannot_install`. */
  async ensure(serverId: string, dependencies: Dependencies = {}): Promise<Installation | undefined> {
    if (Object.keys(dependencies).length === 0) return undefined;
    checkDependencies(dependencies);
    const find = async (): Promise<Installation | undefined> => {
      const found = await this.#installer.find(serverId, dependencies);
      // Another replica, or a restore, may have pinned other versions since this folder was made.
      const pinned = found && (await this.#db.lockfiles.get(serverId));
      return pinned && pinned !== found?.lockfile && pins(pinned, dependencies) ? undefined : found;
    };
    return (
      (await find()) ??
      this.#inTurn(serverId, async () => {
        const key = `${serverId}/${keyOf(dependencies)}`;
        if (this.#failures.has(key)) throw this.#failures.get(key);
        try {
          return (await find()) ?? (await this.#install(serverId, dependencies));
        } catch (error) {
          if (isStudioError(error)) this.#failures.set(key, error);
          throw error;
        }
      })
    );
  }

  async list({ id }: ServerRecord): Promise<PackagesView> {
    const { packages: locked }: Lockfile = JSON.parse((await this.#db.lockfiles.get(id)) ?? '{"packages": {}}');
    const packages = Object.entries(await this.#declared(id)).map(([name, range]) => {
      const isPinned = own(locked[""]?.dependencies, name) === range;
      return { name, range, version: isPinned ? locked[`node_modules/${name}`]?.version : undefined };
    });
    return { packages, installing: this.#progress.get(id) };
  }

  /** The draft changes only if the package installs. */
  async add(server: ServerRecord, name: string, range = "latest"): Promise<void> {
    await this.#inTurn(server.id, async () => {
      const declared = await this.#declared(server.id);
      checkDependencies({ ...declared, [name]: range });
      const { dependencies } = await this.#install(server.id, declared, { add: `${name}@${range}` });
      const added = { [name]: dependencies[name] as string };
      await this.#drafts.edit(
        server,
        editHead((head) => ({ dependencies: { ...head.dependencies, ...added } })),
      );
    });
  }

  async remove(server: ServerRecord, name: string): Promise<void> {
    await this.#drafts.edit(
      server,
      editHead(({ dependencies = {} }) => {
        if (!Object.hasOwn(dependencies, name))
          throw new StudioError("not_found", `This server does not depend on ${name}.`);
        return { dependencies: Object.fromEntries(Object.entries(dependencies).filter(([each]) => each !== name)) };
      }),
    );
  }

  /** Installs afresh, at the newest versions that the ranges allow. */
  async update({ id }: ServerRecord): Promise<void> {
    await this.#inTurn(id, async () => {
      const declared = await this.#declared(id);
      checkDependencies(declared);
      await this.#install(id, declared, { unpinned: true });
      // The definition is as it was, but what is built from it is not.
      await this.#db.transaction(({ servers }) => servers.countRevision(id));
      this.#changes.announce(id, "draft");
    });
  }

  /** Runs `save`, which gives the draft this lockfile's dependencies, with no install in between. */
  pin<T extends Draft>(server: ServerRecord, lockfile: string, save: () => Promise<T>): Promise<T> {
    return this.#inTurn(server.id, async () => this.#setLockfile(await save(), lockfile));
  }

  /** Saves a definition that may carry a lockfile, as an imported one does, and pins its packages to that. */
  async savePinned<T extends Draft>(input: unknown, save: (definition: unknown) => Promise<T>): Promise<T> {
    if (!isObject(input) || !(LOCKFILE_KEY in input)) return save(input);
    const { [LOCKFILE_KEY]: carried, ...definition } = input;
    const [lockfile, saved] = [portableLockfile(carried), await save(definition)];
    return lockfile ? this.pin(saved.server, jsonFile(lockfile), async () => saved) : saved;
  }

  async types({ id }: ServerRecord): Promise<Record<string, string>> {
    const installation = await this.ensure(id, await this.#declared(id));
    return installation ? declarationFiles(installation) : {};
  }

  close(): void {
    this.#installer.close();
  }

  async #setLockfile<T extends Draft>(draft: T, lockfile: string): Promise<T> {
    const { id } = draft.server;
    if ((await this.#db.lockfiles.get(id)) === lockfile) return draft;
    await this.#installer.forget(id);
    // The definition is as it was, but what is built from it is not.
    const server = await this.#db.transaction(async (queries) => {
      const { revision } = await currentServer(queries, draft.server);
      await queries.lockfiles.set(id, lockfile);
      return queries.servers.update(id, { revision: revision + 1 });
    });
    this.#changes.announce(id, "draft");
    // If someone saved in between, the draft keeps its older revision, so that its tag matches nothing.
    return server.revision === draft.server.revision + 1 ? { ...draft, server } : draft;
  }

  async #declared(serverId: string): Promise<Dependencies> {
    return (await this.#db.drafts.head(serverId))?.dependencies ?? {};
  }

  #inTurn<T>(serverId: string, work: () => Promise<T>): Promise<T> {
    const done = (this.#queues.get(serverId) ?? Promise.resolve()).then(work);
    const settled: Promise<unknown> = done
      .catch(() => {})
      .then(() => this.#queues.get(serverId) === settled && this.#queues.delete(serverId));
    this.#queues.set(serverId, settled);
    return done;
  }

  async #install(
    serverId: string,
    dependencies: Dependencies,
    { add, unpinned }: { add?: string; unpinned?: boolean } = {},
  ): Promise<Installation> {
    const progress = { fetched: 0 };
    this.#progress.set(serverId, progress);
    try {
      const lockfile = unpinned ? undefined : await this.#db.lockfiles.get(serverId);
      const installation = await this.#installer.install(serverId, {
        dependencies,
        lockfile,
        add,
        onFetch: () => void progress.fetched++,
      });
      await this.#db.transaction(async ({ servers, lockfiles }) => {
        if (!(await servers.find({ id: serverId })))
          throw new StudioError("not_found", "The server was deleted while its packages were installed.");
        await lockfiles.set(serverId, installation.lockfile);
      });
      return installation;
    } finally {
      this.#progress.delete(serverId);
    }
  }
}
