import { LRUCache } from "lru-cache";
import type { SandboxLimits } from "@/lib/base/config";
import { StudioError } from "@/lib/base/errors";
import { grantedHosts, networkPolicy } from "@/lib/base/network-policy";
import { STOPPED } from "./endings";
import { RuntimeImage } from "./runtime-image";
import { Sandbox } from "./sandbox";
import { SocketFolder } from "./socket-folder";
import type { SandboxSpec } from "./spec";
import { covers, type OwnServices, surroundings } from "./surroundings";
import { findWalls, type Walls } from "./walls";

const MOST_SPARES = 3;

const hostsOf = ({ load, network }: SandboxSpec): string[] => grantedHosts(load.definition.allowedHosts ?? [], network);

/** Permissions are fixed at a process's start, so a spare suits only servers with the same ones. */
const permissionsOf = (spec: SandboxSpec): string => JSON.stringify([hostsOf(spec), spec.network.privateNetwork]);

/** Starts sandbox processes, and keeps a few empty ones ready so that an edit or a publish need not wait for one. */
export class Launcher {
  /** They are tried out while the rest of the studio starts. */
  readonly walls: Promise<Walls>;
  readonly #memoryBytes: number;
  readonly #own: OwnServices;
  readonly #folder = new SocketFolder();
  readonly #spares: LRUCache<string, Sandbox>;
  readonly #image = new RuntimeImage();
  #closed = false;

  constructor(limits: SandboxLimits, own: OwnServices) {
    this.#memoryBytes = limits.memoryBytes;
    this.#own = own;
    this.walls = findWalls(limits, this.#folder.pidFolder());
    this.#spares = new LRUCache({
      max: MOST_SPARES,
      ttl: limits.idleMs,
      ttlAutopurge: true,
      dispose: (spare, _key, reason) => void (reason === "delete" || spare.kill(STOPPED)),
    });
  }

  /** A process with this server's permissions, which has loaded nothing yet. */
  async take(spec: SandboxSpec): Promise<Sandbox> {
    const key = permissionsOf(spec);
    const spare = this.#spares.get(key);
    this.#spares.delete(key);
    return spare && !spare.ending ? spare : this.#launch(spec);
  }

  async keepSpare(spec: SandboxSpec): Promise<void> {
    const key = permissionsOf(spec);
    if (this.#closed || this.#spares.has(key)) return;
    const spare = await this.#launch(spec);
    if (this.#closed) return void spare.kill(STOPPED);
    spare.warmUp(spec.answersLists === true);
    this.#spares.set(key, spare);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#spares.values()].map((spare) => spare.kill(STOPPED)));
    await this.#folder.close();
  }

  async #launch(spec: SandboxSpec): Promise<Sandbox> {
    const hosts = hostsOf(spec);
    const around = await surroundings(hosts, this.#own);
    const walls = await this.walls;
    // It would make the folder again, with nothing left to clear it away.
    if (this.#closed) throw new StudioError("unavailable", "Mortise is stopping.");
    return new Sandbox({
      ...this.#folder.newPaths(),
      policy: networkPolicy(hosts, spec.network, around),
      ownPorts: around.ownListeners.filter((own) => covers(own, "127.0.0.1")).map(({ port }) => port),
      own: this.#own,
      memoryBytes: this.#memoryBytes,
      walls,
      image: this.#image.bytes,
    });
  }
}
