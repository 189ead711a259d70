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

/** PostgreSQL fails a query for a number that its column could not hold. */
const isInt = (number: number): boolean => (number | 0) === number;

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
    const { definition, bundle, sourceMap, lockfile, notices } = row;
    return {
      definition: JSON.parse(definition),
      code: JSON.parse(bundle),
      sourceMap,
      lockfile: lockfile ?? undefined,
      notices: JSON.parse(notices ?? "[]"),
    };
  }

  /** What a version was made from, without its bundle. */
  async source(serverId: string, number: number | null): Promise<VersionSource | undefined> {
    if (number === null || !isInt(number)) return undefined;
    const row = await this.client.version.findUnique({
      where: { serverId_number: { serverId, number } },
      select: { definition: true, lockfile: true },
    });
    return row ? { definition: JSON.parse(row.definition), lockfile: row.lockfile ?? undefined } : undefined;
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
        definition: JSON.stringify(definition),
        bundle: JSON.stringify(code),
        sourceMap,
        lockfile,
        notices: JSON.stringify(notices),
      },
      select: { number: true },
    });
    return number;
  }
}
