import { LRUCache } from "lru-cache";
import { type Definition, handlerFiles } from "@/runtime/definition/types";

/** Up to this many handlers, a whole build is quick enough. */
const MANY_HANDLERS = 100;
const MOST_RECENT = 20;

interface WorkingSet {
  large: boolean;
  recent: string[];
  revision?: number;
  /** The tools whose code this revision's sandbox has. Undefined means all of them. */
  only?: string[];
}

/**
 * After an edit to a large draft, its sandbox gets the code of only the tools that were called lately. The first call to
 * any other moves to a sandbox with all of it, so variables are lost at most once more than the edit itself loses them.
 */
export class WorkingSets {
  readonly #sets = new LRUCache<string, WorkingSet>({ max: 100 });

  /** The tools to build, for a request that calls these. */
  choose(serverId: string, revision: number, called: string[]): string[] | undefined {
    const set = this.#sets.get(serverId) ?? { large: false, recent: [] };
    this.#sets.set(serverId, set);
    set.recent = [...new Set([...called, ...set.recent])].slice(0, MOST_RECENT);
    if (set.revision !== revision) Object.assign(set, { revision, only: set.large ? set.recent : undefined });
    if (called.some((name) => !set.only?.includes(name))) set.only = undefined;
    return set.only;
  }

  noteSize(serverId: string, definition: Definition): void {
    const set = this.#sets.get(serverId);
    if (set) set.large = handlerFiles(definition).length > MANY_HANDLERS;
  }
}
