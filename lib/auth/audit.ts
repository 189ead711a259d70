import { newCallId } from "@/lib/calls/entry";
import type { Database } from "@/lib/db/database";
import type { Person } from "./roles";

export interface AuditView {
  id: string;
  at: string;
  actor: { id: string; name: string };
  /** Such as "key.create". */
  action: string;
  server?: string;
  /** What it was done to. Never a secret's value. */
  subject: string;
}

const PAGE = 100;

/** Who changed what. Entries are only ever added. */
export class Audit {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  record(actor: Pick<Person, "id" | "name">, action: string, subject: string, server?: string): Promise<void> {
    return this.#db.audit.add({
      id: newCallId(),
      actorId: actor.id,
      actorName: actor.name,
      action,
      server: server ?? null,
      subject: subject.replaceAll("\0", "").slice(0, 2_000),
    });
  }

  async page({
    cursor,
    server,
  }: {
    cursor?: string;
    server?: string;
  }): Promise<{ entries: AuditView[]; nextCursor?: string }> {
    const rows = await this.#db.audit.page(PAGE + 1, cursor, server);
    const entries = rows.slice(0, PAGE).map(({ id, at, actorId, actorName, action, subject, ...row }) => ({
      ...{ id, at: at.toISOString(), actor: { id: actorId, name: actorName }, action, subject },
      server: row.server ?? undefined,
    }));
    return { entries, nextCursor: rows.length > PAGE ? entries.at(-1)?.id : undefined };
  }
}
