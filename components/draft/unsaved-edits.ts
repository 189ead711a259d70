import type { RowChange } from "@/components/api/types";

export interface UnsavedEdit extends RowChange {
  /** The body last sent, as JSON. If the studio has exactly this, the save went through and only its answer was lost. */
  sent?: string;
}

/** Edits that the studio has not confirmed. They are mirrored in localStorage, so a reload or a crash loses nothing. */
export class UnsavedEdits {
  readonly #prefix: string;
  readonly #edits = new Map<string, UnsavedEdit>();

  constructor(draftId: string) {
    this.#prefix = `mortise:unsaved:${draftId}:`;
    for (const key of Object.keys(localStorage).filter((each) => each.startsWith(this.#prefix))) {
      const edit: UnsavedEdit = JSON.parse(localStorage.getItem(key) as string);
      this.#edits.set(edit.id, edit);
    }
  }

  all(): UnsavedEdit[] {
    return [...this.#edits.values()];
  }

  get(id: string): UnsavedEdit | undefined {
    return this.#edits.get(id);
  }

  set(edit: UnsavedEdit): void {
    this.#edits.set(edit.id, edit);
    try {
      localStorage.setItem(this.#prefix + edit.id, JSON.stringify(edit));
    } catch {
      // Over the browser's quota. The edit is still saved from memory, and an older copy must not outlive it.
      localStorage.removeItem(this.#prefix + edit.id);
    }
  }

  delete(id: string): void {
    this.#edits.delete(id);
    localStorage.removeItem(this.#prefix + id);
  }
}
