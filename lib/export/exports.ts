import { issuesError } from "@/lib/base/errors";
import { inWorker } from "@/lib/base/worker";
import type { Problems } from "@/lib/builds/problems";
import { noSuchVersion } from "@/lib/db/current-server";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import type { VersionContent } from "@/lib/db/versions";
import type { Drafts } from "@/lib/drafts/drafts";
import { archiveName, defaultIdentity, packageNameFault } from "@/runtime/definition/package-identity";
import { jsonFile } from "@/runtime/definition/text";
import type { Definition } from "@/runtime/definition/types";
import { withLockfile } from "@/runtime/project/lockfile";
import type { ArchiveTask } from "./worker";

export interface ExportRequest {
  format: "npm" | "folder" | "zip" | "mcpb" | "json";
  /** A published version. Without one, the draft. */
  version?: number;
  packageName?: string;
  packageVersion?: string;
}

export interface Download {
  fileName: string;
  type: string;
  bytes: Uint8Array;
}

const ENDINGS = { npm: "tgz", folder: "zip", zip: "zip", mcpb: "mcpb" };

interface Source {
  definition: Definition;
  bundle(): Promise<Pick<VersionContent, "code" | "notices" | "lockfile">>;
  lockfile(): Promise<string | undefined>;
}

/** It reads only definitions and bundles, so no `env` value can enter an export. */
export class Exports {
  readonly #drafts: Drafts;
  readonly #db: Database;
  readonly #problems: Problems;

  constructor(drafts: Drafts, db: Database, problems: Problems) {
    this.#drafts = drafts;
    this.#db = db;
    this.#problems = problems;
  }

  async make(server: ServerRecord, { format, version, packageName, packageVersion }: ExportRequest): Promise<Download> {
    const { definition, bundle, lockfile } = await this.#source(server, version);
    if (format === "json") {
      return {
        fileName: `${definition.name}.json`,
        type: "application/json",
        bytes: Buffer.from(jsonFile(withLockfile(definition, JSON.parse((await lockfile()) ?? "null")))),
      };
    }
    const defaults = defaultIdentity(definition);
    const identity = { name: packageName ?? defaults.name, version: packageVersion ?? defaults.version };
    const message = packageNameFault(identity.name);
    if (message) throw issuesError("invalid", "It cannot be exported.", [{ path: "/package/name", message }]);

    const built = async (): Promise<Awaited<ReturnType<Source["bundle"]>>> => {
      const { code, notices, lockfile } = await bundle();
      return { code, notices, lockfile };
    };
    // A project is source, so even a draft with errors can leave as one.
    const task: ArchiveTask =
      format === "zip" || format === "folder"
        ? { format, definition, identity, lockfile: await lockfile() }
        : { format, definition, identity, bundle: await built() };
    return {
      fileName: `${archiveName(identity)}.${ENDINGS[format]}`,
      type: format === "npm" ? "application/gzip" : "application/zip",
      bytes: await inWorker("export-worker", task, "The server cannot be exported"),
    };
  }

  /** The draft, with its packages' versions. */
  async definitionOf(server: ServerRecord): Promise<Definition> {
    const { definition, lockfile } = await this.#source(server, undefined);
    return withLockfile(definition, JSON.parse((await lockfile()) ?? "null"));
  }

  async #source(server: ServerRecord, version: number | undefined): Promise<Source> {
    if (version !== undefined) {
      const content = await this.#db.versions.content(server.id, version);
      if (!content) throw noSuchVersion(version);
      return { definition: content.definition, bundle: async () => content, lockfile: async () => content.lockfile };
    }
    const draft = await this.#drafts.read(server);
    const { definition } = draft;
    const lockfile = async (): Promise<string | undefined> =>
      definition.dependencies && (await this.#problems.analysis(draft).catch(() => undefined))?.lockfile;
    return { definition, bundle: () => this.#problems.sound(draft), lockfile };
  }
}
