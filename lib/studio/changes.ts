/** For a change to a person, who may have had access to any server. */
export const EVERY_SERVER = "*";

export interface Change {
  serverId: string;
  /** "access" means that someone may no longer call. "config" is any other change to settings, keys or `env` values. */
  what: "draft" | "live" | "access" | "config" | "deleted";
}

/** The "this server changed" signal: with the database, all that the API and the gateway share. */
export class Changes {
  readonly #listeners = new Set<(change: Change) => void>();

  subscribe(listener: (change: Change) => void): void {
    this.#listeners.add(listener);
  }

  /** Call it after the commit. Listeners have run when it returns, so the next call sees the change. */
  announce(serverId: string, what: Change["what"]): void {
    for (const listener of this.#listeners) listener({ serverId, what });
  }
}
