import { StudioError } from "@/lib/base/errors";
import type { Definition } from "@/runtime/definition/types";
import type { Version } from "./generated/client";
import { Table } from "./table";

export type VersionSummary = Pick<Version, "number" | "note" | "publishedBy" | "draftRevision" | "createdAt">;

export interface VersionContent {
  definition: Definition;
  code: string;
  sourceMap: string;
  lockfile: string | undefined;
  notices: string[];
}

export type VersionSource = Pick<VersionContent, "definition" | "lockfile">;

const SUMMARY = { number: true, note: true, publishedBy: true, draftRevision: true, createdAt: true } as const;

/** A text of this many characters is stored once for all the versions that have it. */
const SHARED_FROM = 4_096;

/** PostgreSQL fails a query for a number that its column could not hold. */
const isInt = (number: number): boolean => (number | 0) === number;

const sourceIn = (
  row: Pick<Version, "definition" | "lockfile">,
  textOf: (column: string) => string,
): VersionSource => ({
  definition: JSON.parse(textOf(row.definition)),
  lockfile: row.lockfile === null ? undefined : textOf(row.lockfile),
});

export class VersionQueries extends Table {
  list(serverId: string): Promise<VersionSummary[]> {
    return this.client.version.findMany({ where: { serverId }, select: SUMMARY, orderBy: { number: "desc" } });
  }

  /** For each server, the draft's revision that each of its versions was made from. */
  draftRevisions(): Promise<Pick<Version, "serverId" | "number" | "draftRevision">[]> {
    return this.client.version.findMany({ select: { serverId: true, number: true, draftRevision: true } });
  }

  async summary(serverId: string, number: number): Promise<VersionSummary | null> {
    if (!isInt(number)) return null;
    return this.client.version.findUnique({ where: { serverId_number: { serverId, number } }, select: SUMMARY });
  }

  async content(serverId: string, number: number): Promise<VersionContent | undefined> {
    if (!isInt(number)) return undefined;
    const row = await this.client.version.findUnique({ where: { serverId_number: { serverId, number } } });
    if (!row) return undefined;
    const textOf = await this.#texts(serverId, [row.definition, row.lockfile, row.bundle, row.sourceMap, row.notices]);
    return {
      ...sourceIn(row, textOf),
      code: JSON.parse(textOf(row.bundle)),
      sourceMap: textOf(row.sourceMap),
      notices: JSON.parse(textOf(row.notices ?? "[]")),
    };
  }

  /** What a version was made from, without its bundle. */
  async source(serverId: string, number: number | null): Promise<VersionSource | undefined> {
    if (number === null || !isInt(number)) return undefined;
    const row = await this.client.version.findUnique({
      where: { serverId_number: { serverId, number } },
      select: { definition: true, lockfile: true },
    });
    return row ? sourceIn(row, await this.#texts(serverId, [row.definition, row.lockfile])) : undefined;
  }

  /** It is 0 until the first publish. */
  async lastNumber(serverId: string): Promise<number> {
    return (await this.client.version.aggregate({ where: { serverId }, _max: { number: true } }))._max.number ?? 0;
  }

  /** Gives it the next number, and returns that. Run it in a transaction. */
  async add(
    serverId: string,
    { definition, code, sourceMap, lockfile, notices }: VersionContent,
    about: Pick<Version, "note" | "publishedBy" | "draftRevision">,
  ): Promise<number> {
    const number = (await this.lastNumber(serverId)) + 1;
    await this.client.version.create({
      data: {
        serverId,
        number,
        ...about,
        definition: await this.#keep(serverId, JSON.stringify(definition)),
        bundle: await this.#keep(serverId, JSON.stringify(code)),
        sourceMap: await this.#keep(serverId, sourceMap),
        lockfile: lockfile && (await this.#keep(serverId, lockfile)),
        notices: await this.#keep(serverId, JSON.stringify(notices)),
      },
      select: { number: true },
    });
    return number;
  }

  /** Returns what goes in the version's column. Every text is JSON, so none begins with the mark of a reference. */
  async #keep(serverId: string, text: string): Promise<string> {
    if (text.length < SHARED_FROM) return text;
    const hash = Buffer.from(await crypto.subtle.digest("SHA-256", Buffer.from(text))).toString("hex");
    if ((await this.client.versionText.count({ where: { serverId, hash } })) === 0)
      await this.client.versionText.create({ data: { serverId, hash, text }, select: { hash: true } });
    return `#${hash}`;
  }

  /** Reads the texts that these columns refer to, and returns a function from a column to its text. */
  async #texts(serverId: string, columns: (string | null)[]): Promise<(column: string) => string> {
    const hashes = columns.flatMap((column) => (column?.startsWith("#") ? [column.slice(1)] : []));
    const where = { serverId, hash: { in: hashes } };
    const rows = hashes.length > 0 ? await this.client.versionText.findMany({ where }) : [];
    return (column) => {
      const text = column.startsWith("#") ? rows.find(({ hash }) => `#${hash}` === column)?.text : column;
      if (text !== undefined) return text;
      throw new StudioError("not_found", "The server was deleted while one of its versions was being read.");
    };
  }
}
