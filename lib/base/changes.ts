import type { ServerEvent } from "@modelcontextprotocol/server";

/** For a change to a person, who may have had access to any server. */
export const EVERY_SERVER = "*";

export interface Change {
  serverId: string;
  /**
   * "access" means that someone may no longer call. "config" is any other change to settings, keys or `env` values.
   * "event" is a handler's notification, and "unknown" means that changes may have been missed.
   */
  what: "draft" | "live" | "access" | "config" | "deleted" | "event" | "unknown";
  /** With "live", the version that was live before. */
  replaced?: number | null;
  /** With "event", and the endpoint whose listeners it is for. */
  event?: [label: string, event: ServerEvent];
}

/** What carries changes between replicas. `onGap` is called whenever some may have been missed. */
export interface Replicas {
  send(change: Change): void;
  listen(onChange: (change: unknown) => void, onGap: () => void): void;
}

/** The "this server changed" signal: with the database, all that the API, the gateway and other replicas share. */
export class Changes {
  readonly #listeners = new Set<(change: Change) => void>();
  readonly #replicas: Replicas | undefined;

  constructor(replicas?: Replicas) {
    this.#replicas = replicas;
    replicas?.listen(
      (change) => this.tell(change as Change),
      () => this.tell({ serverId: EVERY_SERVER, what: "unknown" }),
    );
  }

  subscribe(listener: (change: Change) => void): void {
    this.#listeners.add(listener);
  }

  /** Call it after the commit. This replica's listeners have run when it returns, so its next call sees the change. */
  announce(serverId: string, what: Change["what"], more?: Pick<Change, "replaced" | "event">): void {
    const change = { serverId, what, ...more };
    this.tell(change);
    this.#replicas?.send(change);
  }

  /** Tells the listeners of this replica, and of no other. */
  tell(change: Change): void {
    for (const listener of this.#listeners) listener(change);
  }
}
