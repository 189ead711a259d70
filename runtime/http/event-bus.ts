import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { ServerEvent, ServerEventBus } from "@modelcontextprotocol/server";

const MOST_WAITING = 10_000;
/** Streams are written to for this long, before other requests get a turn. */
const SLICE_MS = 0.3;
/** After a round the bus rests for as long as the round took, and at least this long, while repeats are merged. */
const LEAST_REST_MS = 20;

/** Tells notification streams of changes, a few streams at a time. An event that is already waiting is not added again. */
export class EventBus implements ServerEventBus {
  readonly #listeners = new Set<(event: ServerEvent) => void>();
  readonly #waiting = new Map<string, ServerEvent>();
  readonly #onOverflow: () => void;
  #delivering = false;

  /** `onOverflow` must close the streams, since their clients would otherwise miss events without knowing. */
  constructor(onOverflow: () => void) {
    this.#onOverflow = onOverflow;
  }

  subscribe(listener: (event: ServerEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  publish(event: ServerEvent): void {
    if (this.#listeners.size === 0) return;
    this.#waiting.set(event.kind === "resource_updated" ? `uri ${event.uri}` : event.kind, event);
    if (this.#waiting.size > MOST_WAITING) {
      this.#waiting.clear();
      this.#onOverflow();
    } else if (!this.#delivering) void this.#deliver();
  }

  async #deliver(): Promise<void> {
    this.#delivering = true;
    await setImmediate();
    while (this.#waiting.size > 0) {
      const [events, began] = [[...this.#waiting.values()], performance.now()];
      this.#waiting.clear();
      let sliceEnd = began + SLICE_MS;
      for (const listener of [...this.#listeners])
        for (const event of events) {
          if (this.#listeners.has(listener)) listener(event);
          if (performance.now() < sliceEnd) continue;
          await setImmediate();
          sliceEnd = performance.now() + SLICE_MS;
        }
      await sleep(Math.max(LEAST_REST_MS, performance.now() - began), null, { ref: false });
    }
    this.#delivering = false;
  }
}
