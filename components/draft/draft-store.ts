import { ApiError, type api } from "@/components/api/client";
import { isSameJson } from "@/runtime/definition/json";
import { joinParts, type Part, partName, putRow, type Row } from "@/runtime/definition/rows";
import type { Definition } from "@/runtime/definition/types";
import { isItem } from "@/runtime/references/uses";
import { type Edit, withEdits } from "./edits";
import type { Side } from "./merge";
import { type Conflict, conflictsOf, consequences, firstClash, madeOn, rebased, subjectOf, waiting } from "./reconcile";
import { refusedFamilies } from "./refusals";
import { type UnsavedEdit, UnsavedEdits } from "./unsaved-edits";

const SAVE_DELAY_MS = 350;
const RETRY_MS = 2_000;

export interface SavedDraft {
  revision: number;
  rows: Row[];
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
  /** The names of what the studio will not save as it is. Everything else is still saved. */
  refused: string[];
}

/** What a store needs of the browser that it runs in. */
export interface Browser {
  api: typeof api;
  storage: Storage;
  page: string;
  openPages(among: string[]): Promise<string[]>;
  /** Returns a function that cancels it. */
  later(work: () => void, delayMs: number): () => void;
  notify(message: string): void;
}

/** It differs for a server that was deleted and made again under the same name. */
export const draftIdOf = ({ rows }: SavedDraft): string => rows.find(({ kind }) => kind === "head")?.id as string;

/** Trying again may help. */
export const isPassing = ({ status }: ApiError): boolean =>
  status === 0 || status === 401 || status === 429 || status >= 500;

/** One open draft. Edits show at once, only the rows that changed are sent, and what others save is merged in. */
export class DraftStore {
  readonly id: string;
  readonly #path: string;
  readonly #browser: Browser;
  readonly #unsaved: UnsavedEdits;
  readonly #listeners = new Set<() => void>();
  /** By family. A family is sent again once it is edited, or once the draft has changed. */
  readonly #refusals = new Map<string, ApiError>();
  #saved = new Map<string, Row>();
  #revision = 0;
  #failure: ApiError | undefined;
  #state!: DraftState;
  #cancelSave = (): void => {};
  /** Reads and saves take turns, so that an old read cannot undo a newer save. */
  #turn: Promise<unknown> = Promise.resolve();

  /** It shows what closed pages of this browser have left unsaved, and saves that. */
  static async open(name: string, draft: SavedDraft, browser: Browser): Promise<DraftStore> {
    const store = new DraftStore(name, draftIdOf(draft), browser);
    await store.#unsaved.findClosedPages(browser.openPages);
    store.#unsaved.adopt();
    store.#absorb(draft);
    store.#saveIn(0);
    return store;
  }

  private constructor(name: string, id: string, browser: Browser) {
    this.id = id;
    this.#path = `/servers/${name}`;
    this.#browser = browser;
    this.#unsaved = new UnsavedEdits(browser.storage, id, browser.page);
  }

  readonly getState = (): DraftState => this.#state;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  edit(...edits: Edit[]): void {
    const { rows } = this.#state;
    const deleted = rows.filter((row) => edits.some(({ id, body }) => id === row.id && body === null));
    // The studio keeps what it deletes among the earlier states, but it has not seen these yet.
    if (deleted.some(({ id, body }) => !isSameJson(body, this.#saved.get(id)?.body))) this.#unsaved.setAside(deleted);
    this.#put(edits, rows);
    this.#publish();
    this.#saveIn(SAVE_DELAY_MS);
  }

  /** Changes fields of the server itself. */
  editHead(fields: Partial<Definition>): void {
    const head = this.#state.rows.find((row) => row.kind === "head") as Row<"head">;
    this.edit({ ...head, body: { ...head.body, ...fields } });
  }

  /** Keeps the draft with these rows in it among its earlier states. */
  setAside(rows: Row[]): void {
    this.#unsaved.setAside(rows);
  }

  /** Resolves when all that was typed is saved. Otherwise it saves what it can, and rejects with the reason. */
  flush(): Promise<void> {
    this.#cancelSave();
    return this.#takeTurn(async () => {
      try {
        while (await this.#saveNext());
        const [refusal] = this.#refusals.values();
        if (this.#state.conflicts.length > 0)
          throw new ApiError(409, { code: "conflict", message: "Someone else changed this too." });
        if (refusal) throw refusal;
        this.#failure = undefined;
      } catch (error) {
        this.#failure = error as ApiError;
        if (isPassing(this.#failure)) this.#saveIn(RETRY_MS);
        throw error;
      } finally {
        this.#publish();
      }
    });
  }

  /** Takes in what others have saved. */
  async refresh(): Promise<void> {
    await this.#takeTurn(() => this.#read());
    if (this.#state.unsaved || this.#failure) this.#saveIn(SAVE_DELAY_MS);
  }

  /** Settles the places where both sides differ. The side that loses goes to the earlier states. */
  resolve(conflict: Conflict, keep: Side): void {
    const members = this.#unsaved.all().filter(({ family }) => family === conflict.family);
    const losing = conflict.overlaps.flatMap(({ id, kind, ...sides }) => {
      const [body, edit] = [sides[keep === "mine" ? "theirs" : "mine"], this.#unsaved.get(id)];
      if (edit) this.#unsaved.set(madeOn(this.#saved.get(id), { ...edit, body: sides[keep] } as UnsavedEdit));
      return body === null ? [] : [{ id, kind, body } as Row];
    });
    this.#unsaved.setAside(losing);
    for (const edit of consequences(members, conflict, keep, this.#saved))
      this.#unsaved.set({ ...waiting(edit, undefined, this.#saved, []), family: conflict.family });
    this.#failure = undefined;
    this.#settleClashes();
    this.#saveIn(0);
  }

  /** Gives up the edits that the studio refused, which go to the earlier states. If it refuses this person, it gives up all. */
  discard(): void {
    const refused = this.#unsaved.all().filter(({ family }) => this.#refusals.has(family));
    for (const { id } of refused.length > 0 ? refused : [...this.#unsaved.all(), ...this.#unsaved.asides()])
      this.#unsaved.delete(id);
    this.#unsaved.setAside(refused.filter(({ body }) => body !== null));
    this.#refusals.clear();
    this.#failure = undefined;
    this.#publish();
    this.#saveIn(0);
  }

  #put(edits: Edit[], before: Row[]): void {
    const after = withEdits(before, edits);
    for (const edit of edits) {
      const earlier = this.#unsaved.get(edit.id);
      const next = waiting(edit, earlier, this.#saved, edit.body === null ? before : after);
      this.#unsaved.set(next);
      for (const family of [next.family, earlier?.family]) this.#refusals.delete(family ?? "");
    }
  }

  #takeTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }

  #saveIn(delayMs: number): void {
    this.#cancelSave();
    // A failure shows in the state.
    this.#cancelSave = this.#browser.later(() => this.flush().catch(() => {}), delayMs);
  }

  async #read(): Promise<void> {
    const draft = await this.#browser.api<SavedDraft>("GET", `${this.#path}/rows`);
    if (draftIdOf(draft) !== this.id)
      throw new ApiError(404, { code: "not_found", message: "This server was deleted, and another now has its name." });
    if (draft.revision !== this.#revision) this.#refusals.clear();
    if (draft.revision !== this.#revision || this.#unsaved.all().length > 0) this.#absorb(draft);
  }

  /** Does one step of saving. It returns false once nothing more can be sent. */
  async #saveNext(): Promise<boolean> {
    const [aside] = this.#unsaved.asides();
    if (aside) {
      await this.#browser
        .api("POST", `${this.#path}/history`, { rows: aside.rows, draftId: this.id })
        .catch((error: ApiError) => {
          // One that can never be kept must not stand in the way of every save.
          if (error.status !== 413 && error.status !== 422) throw error;
        });
      this.#unsaved.delete(aside.id);
      return true;
    }
    // An earlier save may have gone through unheard, and must be recognised before `sent` is overwritten.
    if (this.#unsaved.all().some(({ sent }) => sent !== undefined)) await this.#read();
    const blocked = new Set([...this.#refusals.keys(), ...this.#state.conflicts.map(({ family }) => family)]);
    const edits = this.#unsaved.all().filter(({ family }) => !blocked.has(family));
    if (edits.length > 0) await this.#send(edits);
    else if (this.#unsaved.adopt()) await this.#read();
    else return this.#unsaved.asides().length > 0;
    return true;
  }

  async #send(edits: UnsavedEdit[]): Promise<void> {
    for (const edit of edits) this.#unsaved.set({ ...edit, sent: JSON.stringify(edit.body) });
    const changes = edits.map(({ id, kind, baseRevision, body, before }) => ({ id, kind, baseRevision, body, before }));
    let answer: { revision: number; rows: { id: string; revision: number }[] };
    try {
      answer = await this.#browser.api("PATCH", `${this.#path}/rows`, { changes, draftId: this.id });
    } catch (error) {
      if (![409, 413, 422].includes((error as ApiError).status)) throw error;
      return this.#refused(edits, error as ApiError);
    }
    const revisions = new Map(answer.rows.map(({ id, revision }) => [id, revision]));
    for (const { id, kind, body, before } of edits) {
      if (body === null) this.#saved.delete(id);
      else putRow(this.#saved, id, { id, kind, body, revision: revisions.get(id) } as Row, before);
      const latest = this.#unsaved.get(id);
      if (!latest || latest.body === body) this.#unsaved.delete(id);
      else this.#unsaved.set(madeOn(this.#saved.get(id), latest));
    }
    // A gap means that someone else saved in between.
    if (answer.revision > this.#revision + 1) await this.#read();
    else this.#revision = answer.revision;
    this.#publish();
  }

  /** What someone else has saved is the usual cause, and merging removes it. If there is no such save, the edits are at fault. */
  async #refused(edits: UnsavedEdit[], error: ApiError): Promise<void> {
    const revision = this.#revision;
    for (const edit of this.#unsaved.all()) this.#unsaved.set({ ...edit, sent: undefined });
    await this.#read();
    if (this.#revision !== revision || error.status === 409) return;
    if (edits.some(({ id, body }) => this.#unsaved.get(id)?.body !== body)) return;
    for (const family of refusedFamilies(edits, this.#saved, error)) this.#refusals.set(family, error);
  }

  #absorb({ revision, rows }: SavedDraft): void {
    this.#revision = revision;
    // A row that has not changed stays the object that it was, so that nothing is drawn or read again for it.
    this.#saved = new Map(
      rows.map((row) => [
        row.id,
        this.#saved.get(row.id)?.revision === row.revision ? (this.#saved.get(row.id) as Row) : row,
      ]),
    );
    for (const edit of this.#unsaved.all()) {
      const next = rebased(edit, this.#saved);
      if (!next) this.#unsaved.delete(edit.id);
      else if (next !== edit) this.#unsaved.set(next);
    }
    this.#settleClashes();
  }

  #settleClashes(): void {
    for (;;) {
      const { row, edits = [] } = firstClash(this.#unsaved.all(), this.#saved) ?? {};
      if (!row || edits.length === 0) break;
      for (const { id, body } of edits) {
        const earlier = this.#unsaved.get(id) ?? waiting(this.#saved.get(id) as Row, undefined, this.#saved, []);
        this.#unsaved.set({ ...earlier, body } as UnsavedEdit);
      }
      const now = partName(this.#unsaved.get(row.id) as Part);
      if (isItem(row) || this.#unsaved.get(row.id)?.family === row.id)
        this.#browser.notify(
          now === partName(row)
            ? `Someone else has taken the URI of ${now}, so yours has another.`
            : `Someone else has taken the name ${partName(row)}, so yours is now ${now}.`,
        );
    }
    this.#publish();
  }

  #publish(): void {
    const edits = this.#unsaved.all();
    const rows = withEdits(this.#saved.values(), edits);
    for (const family of this.#refusals.keys())
      if (!edits.some((edit) => edit.family === family)) this.#refusals.delete(family);
    this.#state = {
      rows,
      definition: joinParts(rows),
      revision: this.#revision,
      unsaved: edits.length + this.#unsaved.asides().length > 0,
      failure: this.#failure,
      conflicts: conflictsOf(edits, this.#saved),
      refused: [...this.#refusals.keys()].map((family) => subjectOf(edits, family, this.#saved)),
    };
    for (const listener of this.#listeners) listener();
  }
}
