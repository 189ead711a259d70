import { limits } from "../definition/limits";

/** A response that holds bytes which its client has not read yet. */
export interface Reader {
  /** The server whose answer it is. */
  readonly owner: string;
  readonly unreadBytes: number;
  /** When its client last took anything. */
  readonly readAt: number;
  close(): void;
}

export interface ReaderLimits {
  unreadBytes: number;
  unreadMs: number;
}

/** Bounds what one process holds for clients that read slowly or not at all, by closing their connections. */
export class SlowReaders {
  readonly #readers = new Set<Reader>();
  readonly #limits: ReaderLimits;
  readonly #onClose: (owner: string) => void;
  #bytes = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(onClose: (owner: string) => void, given: ReaderLimits = limits) {
    this.#onClose = onClose;
    this.#limits = given;
  }

  /** A reader calls this after each change to its `unreadBytes`. */
  changed(reader: Reader, byBytes: number): void {
    this.#bytes += byBytes;
    if (reader.unreadBytes === 0) return void this.#readers.delete(reader);
    this.#readers.add(reader);
    this.#timer ??= setTimeout(() => this.#closeStalled(), this.#limits.unreadMs / 10).unref();
    while (this.#bytes > this.#limits.unreadBytes) this.close(this.#slowest());
  }

  close(reader: Reader): void {
    reader.close();
    this.#onClose(reader.owner);
  }

  #closeStalled(): void {
    const before = performance.now() - this.#limits.unreadMs;
    for (const reader of this.#readers) if (reader.readAt < before) this.close(reader);
    this.#timer = this.#readers.size > 0 ? this.#timer?.refresh() : undefined;
  }

  /** Finds the server that holds the most, and its client that has read nothing for longest. */
  #slowest(): Reader {
    const held = new Map<string, number>();
    for (const { owner, unreadBytes } of this.#readers) held.set(owner, (held.get(owner) ?? 0) + unreadBytes);
    const heldBy = ({ owner }: Reader): number => held.get(owner) as number;
    return [...this.#readers].reduce((worst, each) =>
      (heldBy(each) - heldBy(worst) || worst.readAt - each.readAt) > 0 ? each : worst,
    );
  }
}
