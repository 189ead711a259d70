import type { Row } from "@/runtime/definition/rows";
import { type Edit, newRowId } from "./edits";

export type UnsavedEdit = Edit & {
  /** The row that the edit was made on: its revision, or 0 if it was not there, and its body. */
  baseRevision: number;
  base?: unknown;
  /** The id of the item that the row belongs to, or its own. */
  family: string;
  /** An item's code, or a file's item. It comes back with the row if someone else deletes both. */
  partner?: Row;
  /** The body last sent, as JSON. If the studio has exactly this, the save went through and only its answer was lost. */
  sent?: string;
};

/** Rows that have lost to others, on their way to the draft's earlier states. */
export interface SetAside {
  id: string;
  rows: Pick<Edit, "id" | "kind" | "body">[];
}

/**
 * Edits that the studio has not confirmed. They are mirrored in the browser's storage, so a reload or a crash loses
 * nothing. Each page has keys of its own, and takes over those of pages that are gone.
 */
export class UnsavedEdits {
  readonly #storage: Storage;
  readonly #prefix: string;
  readonly #page: string;
  readonly #edits = new Map<string, UnsavedEdit>();
  readonly #asides = new Map<string, SetAside>();
  #closedPages: string[] = [];

  constructor(storage: Storage, draftId: string, page: string) {
    this.#storage = storage;
    this.#prefix = `mortise:unsaved:${draftId}:`;
    this.#page = page;
  }

  /** `openPages` is asked only if another page has left something here. */
  async findClosedPages(openPages: (among: string[]) => Promise<string[]>): Promise<void> {
    const others = [...new Set(this.#keys().map((key) => this.#pageOf(key)))].filter((page) => page !== this.#page);
    const open = others.length > 0 ? await openPages(others) : [];
    this.#closedPages = others.filter((page) => !open.includes(page));
  }

  /** Takes over one closed page's edits, if there are none here, since two pages may have edited the same row. */
  adopt(): boolean {
    while (this.#edits.size === 0 && this.#closedPages.length > 0) {
      const page = this.#closedPages.shift();
      for (const key of this.#keys().filter((each) => this.#pageOf(each) === page)) {
        const entry: UnsavedEdit | SetAside = JSON.parse(this.#storage.getItem(key) as string);
        this.#storage.removeItem(key);
        // What the release of format 1 left has no family.
        if ("rows" in entry) this.setAside(entry.rows);
        else this.set({ ...entry, family: entry.family ?? entry.id });
      }
      if (this.#edits.size > 0) return true;
    }
    return false;
  }

  all(): UnsavedEdit[] {
    return [...this.#edits.values()];
  }

  asides(): SetAside[] {
    return [...this.#asides.values()];
  }

  get(id: string): UnsavedEdit | undefined {
    return this.#edits.get(id);
  }

  set(edit: UnsavedEdit): void {
    this.#edits.set(edit.id, edit);
    this.#write(edit);
  }

  setAside(rows: SetAside["rows"]): void {
    if (rows.length === 0) return;
    const aside = { id: newRowId(), rows: rows.map(({ id, kind, body }) => ({ id, kind, body })) };
    this.#asides.set(aside.id, aside);
    this.#write(aside);
  }

  /** Of an edit, or of rows that were set aside. */
  delete(id: string): void {
    this.#edits.delete(id);
    this.#asides.delete(id);
    this.#storage.removeItem(this.#keyOf(id));
  }

  #write(entry: { id: string }): void {
    try {
      this.#storage.setItem(this.#keyOf(entry.id), JSON.stringify(entry));
    } catch {
      // Over the browser's quota. The edit is still saved from memory, and an older copy must not outlive it.
      this.#storage.removeItem(this.#keyOf(entry.id));
    }
  }

  #keyOf(id: string): string {
    return `${this.#prefix}${this.#page}:${id}`;
  }

  #pageOf(key: string): string {
    return key.slice(this.#prefix.length, key.lastIndexOf(":"));
  }

  #keys(): string[] {
    return Object.keys(this.#storage).filter((key) => key.startsWith(this.#prefix));
  }
}
