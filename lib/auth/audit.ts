import { firstIdAt, newId } from "@/lib/base/ids";
import type { Database, Queries } from "@/lib/db/database";
import { namesOf, type ServerRecord } from "@/lib/db/servers";
import type { Person } from "./roles";

export interface AuditView {
  id: string;
  at: string;
  /** People choose their own names, so the email is what tells two of them apart. */
  actor: { id: string; name: string; email?: string };
  /** Such as "key.create". */
  action: string;
  server?: string;
  /** What it was done to. Never a secret's value. */
  subject: string;
}

/** A change to what the live version runs with. It names no person. */
export interface Mark {
  at: string;
  /** Such as "v3 was published". */
  what: string;
}

const MARKS: Record<string, string> = {
  "version.publish": "was published",
  "version.live": "was made live",
  "env.set": "was changed",
  "env.delete": "was removed",
};

const PAGE = 100;

/** Whoever does something: a person, the admin token or the command line. */
export type Actor = Pick<Person, "id" | "name">;

/** Adds an entry to the trail. Call it in the action's own transaction, so that both happen or neither does. */
export async function audit(
  queries: Queries,
  actor: Actor,
  action: string,
  subject: string,
  server?: string,
): Promise<void> {
  await queries.audit.add({
    id: newId(),
    actorId: actor.id,
    actorName: actor.name,
    actorEmail: (await queries.users.find({ id: actor.id }))?.email ?? null,
    action,
    server: server ?? null,
    subject: subject.replaceAll("\0", "").slice(0, 2_000),
  });
}

/** Reads who changed what. Entries are only ever added. */
export class AuditTrail {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async page({
    cursor,
    server,
  }: {
    cursor?: string;
    server?: string;
  }): Promise<{ entries: AuditView[]; nextCursor?: string }> {
    const rows = await this.#db.audit.page(PAGE + 1, cursor, server);
    const entries = rows.slice(0, PAGE).map((row) => ({
      id: row.id,
      at: row.at.toISOString(),
      actor: { id: row.actorId, name: row.actorName, email: row.actorEmail ?? undefined },
      action: row.action,
      subject: row.subject,
      server: row.server ?? undefined,
    }));
    return { entries, nextCursor: rows.length > PAGE ? entries.at(-1)?.id : undefined };
  }

  /** A server's publishes and changed values between two times, the newest first. */
  async marks(server: ServerRecord, from: number, to: number, take = PAGE): Promise<Mark[]> {
    // An earlier server may have had its name.
    const ids = { gte: firstIdAt(Math.max(from, server.createdAt.getTime())), lt: firstIdAt(to) };
    const entries = await this.#db.audit.find(namesOf(server), Object.keys(MARKS), ids, take);
    return entries.map(({ at, action, subject }) => ({
      at: at.toISOString(),
      what: `${/^\w*/.exec(subject)} ${MARKS[action]}`,
    }));
  }
}
