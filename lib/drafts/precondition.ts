import { StudioError } from "@/lib/base/errors";
import type { ServerRecord } from "@/lib/db/servers";

export interface Precondition {
  ifMatch?: string | null;
  ifNoneMatch?: string | null;
}

export function preconditionOf({ headers }: Request): Precondition {
  return { ifMatch: headers.get("if-match"), ifNoneMatch: headers.get("if-none-match") };
}

/** Holds part of the server's id, so that a server that was deleted and made again does not match. */
export function draftTag({ id, revision }: Pick<ServerRecord, "id" | "revision">): string {
  return `"${id.slice(0, 8)}-${revision}"`;
}

export function checkPrecondition({ ifMatch, ifNoneMatch }: Precondition, server: ServerRecord | undefined): void {
  // A proxy that compresses an answer weakens its tag, and people leave out the quotes.
  const matches = (header: string): boolean =>
    server !== undefined &&
    header.split(",").some((tag) => ["*", draftTag(server).slice(1, -1)].includes(tag.trim().replace(/^W\/|"/g, "")));
  if (ifMatch && !matches(ifMatch)) {
    throw new StudioError("precondition_failed", "The draft has changed since you read it. Read it again, then retry.");
  }
  if (server && ifNoneMatch && matches(ifNoneMatch)) {
    throw new StudioError("precondition_failed", `A server named "${server.name}" already exists.`);
  }
}
