import { ApiError, api } from "@/components/api/client";
import { joinParts, type Part, putRow, type Row, type RowKind } from "@/runtime/definition/rows";
import type { Definition } from "@/runtime/definition/types";
import { UnsavedEdits } from "./unsaved-edits";

const SAVE_DELAY_MS = 350;
const RETRY_MS = 2_000;

export interface SavedDraft {
  revision: number;
  rows: Row[];
}

/** A row's new content, or its deletion. A new row goes last, unless `before` has the id of another. */
export type Edit = { id: string; before?: string } & (Part | { kind: RowKind; body: null });

/** A row that someone else changed while it had an unsaved edit here. `null` is a deletion. */
export interface Conflict {
  id: string;
  kind: RowKind;
  mine: unknown;
  theirs: unknown;
}

export interface DraftState {
  /** With the unsaved edits applied. */
  rows: Row[];
  definition: Definition;
  /** Of the last save. */
  revision: number;
  unsaved: boolean;
  failure: ApiError | undefined;
  conflicts: Conflict[];
}

export function newRowId(): string {
  // Not randomUUID, which a page on plain HTTP does not have.
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");
}

/** One open draft. Edits show at once, and only the rows that changed are sent. */
export class DraftStore {
  /** It differs for a server that was deleted and made again under the same name. */
  readonly id: string;
  readonly #path: string;
  readonly #unsaved: UnsavedEdits;
  readonly #listeners = new Set<() => void>();
  #saved = new Map<string, Row>();
  #revision = 0;
  #failure: ApiError | undefined;
  #conflicts: Conflict[] = [];
  #state!: DraftState;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** Reads and saves take turns, so that an old read cannot undo a newer save. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(name: string, draft: SavedDraft) {
    this.#path = `/servers/${name}/rows`;
    this.id = draft.rows.find(({ kind }) => kind === "head")?.id ?? name;
    this.#unsaved = new UnsavedEdits(this.id);
    this.#absorb(draft);
    this.#saveIn(0);
  }

  readonly getState = (): DraftState => this.#state;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  /** Edits given together are saved together, or not at all. */
  edit(...edits: Edit[]): void {
    for (const { id, kind, body, before } of edits) {
      const earlier = this.#unsaved.get(id) ?? { baseRevision: this.#saved.get(id)?.revision ?? 0 };
      this.#unsaved.set({ ...earlier, id, kind, body, ...(before && { before }) });
    }
    this.#publish();
    this.#saveIn(SAVE_DELAY_MS);
  }

  /** Changes fields of the server itself. */
  editHead(fields: Partial<Definition>): void {
    const head = this.#state.rows.find((row) => row.kind === "head") as Row<"head">;
    this.edit({ ...head, body: { ...head.body, ...fields } });
  }

  /** Resolves when all that was typed is saved, and rejects with the reason if it cannot be. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    return this.#takeTurn(async () => {
      try {
        while (this.#unsaved.all().length > 0) await this.#save();
        this.#failure = undefined;
      } catch (error) {
        this.#failure = error as ApiError;
        const { status } = this.#failure;
        if (status === 0 || status === 401 || status >= 500) this.#saveIn(RETRY_MS);
        throw error;
      } finally {
        this.#publish();
      }
    });
  }

  /** Takes in what others have saved. */
  refresh(): Promise<void> {
    return this.#takeTurn(() => this.#read());
  }

  resolve(id: string, keep: "mine" | "theirs"): void {
    const edit = this.#unsaved.get(id);
    if (edit && keep === "mine") this.#unsaved.set({ ...edit, baseRevision: this.#saved.get(id)?.revision ?? 0 });
    else this.#unsaved.delete(id);
    this.#conflicts = this.#conflicts.filter((conflict) => conflict.id !== id);
    this.#failure = undefined;
    this.#publish();
    this.#saveIn(0);
  }

  discardUnsaved(): void {
    for (const { id } of this.#unsaved.all()) this.resolve(id, "theirs");
  }

  #takeTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }

  #saveIn(delayMs: number): void {
    clearTimeout(this.#timer);
    // A failure shows in the state.
    this.#timer = setTimeout(() => this.flush().catch(() => {}), delayMs);
  }

  async #read(): Promise<void> {
    const draft = await api<SavedDraft>("GET", this.#path);
    if (draft.revision !== this.#revision || this.#unsaved.all().length > 0) this.#absorb(draft);
  }

  async #save(): Promise<void> {
    // An earlier save may have gone through unheard, and must be recognised before `sent` is overwritten.
    if (this.#unsaved.all().some(({ sent }) => sent !== undefined)) await this.#read();
    if (this.#conflicts.length > 0)
      throw new ApiError(409, { code: "conflict", message: "Someone else changed this too." });
    const changes = this.#unsaved.all().map(({ sent: _, ...change }) => change);
    for (const change of changes) this.#unsaved.set({ ...change, sent: JSON.stringify(change.body) });
    let answer: { revision: number; rows: { id: string; revision: number }[] };
    try {
      answer = await api("PATCH", this.#path, { changes });
    } catch (error) {
      // The next turn of flush's loop reads the draft and finds what conflicts.
      if ((error as ApiError).code === "conflict") return;
      throw error;
    }
    const revisions = new Map(answer.rows.map(({ id, revision }) => [id, revision]));
    for (const { id, kind, body, before } of changes) {
      const revision = revisions.get(id) ?? 0;
      if (body === null) this.#saved.delete(id);
      else putRow(this.#saved, id, { id, kind, body, revision } as Row, before);
      const latest = this.#unsaved.get(id);
      if (!latest || latest.body === body) this.#unsaved.delete(id);
      else this.#unsaved.set({ ...latest, baseRevision: revision, sent: undefined });
    }
    // A gap means that someone else saved in between.
    if (answer.revision > this.#revision + 1) await this.#read();
    else this.#revision = answer.revision;
  }

  #absorb({ revision, rows }: SavedDraft): void {
    this.#revision = revision;
    this.#saved = new Map(rows.map((row) => [row.id, row]));
    this.#conflicts = [];
    for (const edit of this.#unsaved.all()) {
      const { revision: stored = 0, body: theirs = null } = this.#saved.get(edit.id) ?? {};
      const json = JSON.stringify(theirs);
      if (json === JSON.stringify(edit.body)) this.#unsaved.delete(edit.id);
      else if (json === edit.sent) this.#unsaved.set({ ...edit, baseRevision: stored, sent: undefined });
      else if (stored !== edit.baseRevision)
        this.#conflicts.push({ id: edit.id, kind: edit.kind, mine: edit.body, theirs });
    }
    this.#publish();
  }

  #publish(): void {
    const edits = this.#unsaved.all();
    const merged = new Map(this.#saved);
    for (const { id, kind, body, baseRevision, before } of edits) {
      if (body === null) merged.delete(id);
      else putRow(merged, id, { id, kind, body, revision: baseRevision } as Row, before);
    }
    const rows = [...merged.values()];
    this.#state = {
      rows,
      definition: joinParts(rows),
      revision: this.#revision,
      unsaved: edits.length > 0,
      failure: this.#failure,
      conflicts: this.#conflicts,
    };
    for (const listener of this.#listeners) listener();
  }
}
