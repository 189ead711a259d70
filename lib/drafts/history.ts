import { StudioError } from "@/lib/base/errors";
import { currentServer } from "@/lib/db/current-server";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import { findTooDeep } from "@/runtime/definition/json";
import { limits } from "@/runtime/definition/limits";
import { joinParts, type Part } from "@/runtime/definition/rows";
import type { Definition } from "@/runtime/definition/types";
import { checkDraftId, checkedPart, type RowChange } from "./draft-edits";
import type { Draft, Drafts } from "./drafts";
import type { Precondition } from "./precondition";
import { keepAlternative, unlisted } from "./undo-log";

export interface EarlierState {
  revision: number;
  /** When the draft stopped being like this. */
  until: string;
  /** What was changed next, such as "tool get_ticket". */
  changed: string[];
  /** The label of the token of the agent that changed it. */
  agent?: string;
}

/** The states that a draft has been in. */
export class History {
  readonly #db: Database;
  readonly #drafts: Drafts;

  constructor(db: Database, drafts: Drafts) {
    this.#db = db;
    this.#drafts = drafts;
  }

  async list({ id }: ServerRecord): Promise<EarlierState[]> {
    const states = new Map<number, EarlierState>();
    for (const { revision, at, kind, name, agent } of await this.#db.history.outline(id)) {
      const state = states.get(revision) ?? {
        revision,
        until: at.toISOString(),
        changed: [],
        agent: agent ?? undefined,
      };
      if (name !== unlisted({ kind }))
        state.changed.push(kind === "head" ? "server details" : `${kind.slice(0, -1)} ${name}`);
      states.set(revision, state);
    }
    return [...states.values()];
  }

  /** The agent that made the latest edit, if one did. */
  async lastAgent({ id }: ServerRecord): Promise<string | undefined> {
    return (await this.#db.history.latest(id))?.agent ?? undefined;
  }

  async definition(server: ServerRecord, revision: number): Promise<Definition> {
    return joinParts(await this.#parts(server, revision));
  }

  /** The state that it replaces joins the history, so a restore can be taken back. */
  async restore(server: ServerRecord, revision: number, precondition: Precondition): Promise<Draft> {
    const parts = await this.#parts(server, revision);
    return this.#drafts.edit(server, () => parts, { ...precondition, drastic: true });
  }

  /** Adds a state that the draft was never in: what it is now, with these rows. The losing side of a conflict is kept so. */
  setAside(target: ServerRecord, rows: Pick<RowChange, "id" | "kind" | "body">[], draftId?: string): Promise<number> {
    const parts = rows.map((row) => ({ ...checkedPart(row), id: row.id }));
    if (findTooDeep(parts, limits.jsonDepth + 2)) throw new StudioError("invalid", "A row is nested too deeply.");
    return this.#db.transaction(async (queries) => {
      const server = await currentServer(queries, target);
      const stored = await queries.drafts.rows(server.id);
      checkDraftId(stored, draftId);
      await keepAlternative(queries, server, stored, parts);
      // A state is known by its revision, so the next one needs another.
      await queries.servers.countRevision(server.id);
      return server.revision;
    });
  }

  async #parts({ id }: ServerRecord, revision: number): Promise<(Part & { id: string })[]> {
    const [current, undos] = await this.#db.transaction(
      async ({ drafts, history }) =>
        [
          await drafts.rows(id),
          Number.isSafeInteger(revision) && revision < 2 ** 31 ? await history.since(id, revision) : [],
        ] as const,
    );
    if (undos.at(-1)?.revision !== revision)
      throw new StudioError("not_found", "The draft's history has no such state.");
    const rows = new Map<string, { kind: string; position: number; body: string | null }>(
      current.map((row) => [row.id, row]),
    );
    for (const undo of undos) rows.set(undo.rowId, undo);
    return [...rows]
      .sort(([, a], [, b]) => a.position - b.position)
      .flatMap(([rowId, { kind, body }]) =>
        body === null ? [] : [{ id: rowId, kind, body: JSON.parse(body) } as Part & { id: string }],
      );
  }
}
