import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import pidusage from "pidusage";
import type { SandboxLimits } from "@/lib/base/config";
import { StudioError } from "@/lib/base/errors";
import { Launcher, STOPPED } from "./launcher";
import { type Ending, NOBODY, outOfMemory, type Sandbox, type SandboxOwner } from "./sandbox";
import type { SandboxSpec } from "./spec";
import type { OwnServices } from "./surroundings";
import type { Walls } from "./walls";

const TICK_MS = 250;
/** A sandbox that has had no call for this long is pinged and measured only this often, since a hundred would be felt. */
const QUIET_MS = 4_000;
/** A replaced sandbox lingers this long after its last call, so that the call's trace arrives. */
const LINGER_MS = 200;
const SPARE_DELAY_MS = 50;

export interface Lease {
  sandbox: Sandbox;
  release(): void;
}

export interface Wanted {
  /** One endpoint of one server. It has one current sandbox. */
  slot: string;
  /** Changes with anything that is fixed at a sandbox's start. */
  fingerprint: string;
  spec(): Promise<SandboxSpec>;
  owner: SandboxOwner;
}

interface Entry {
  slot: string;
  fingerprint: string;
  starting?: Promise<Sandbox>;
  sandbox?: Sandbox;
  leases: number;
  lastUsed: number;
  lastChecked: number;
  /** Resident, as last measured. */
  bytes: number;
}

/** Starts sandboxes on demand, and stops those that are replaced, idle, stuck or greedy. */
export class SandboxPool {
  readonly #limits: SandboxLimits;
  readonly #launcher: Launcher;
  readonly #entries = new Set<Entry>();
  readonly #current = new Map<string, Entry>();
  readonly #starts = pLimit(Math.max(2, availableParallelism()));
  readonly #timer = setInterval(() => this.#tick(), TICK_MS).unref();
  #measuring = false;

  constructor(limits: SandboxLimits, own: OwnServices) {
    this.#limits = limits;
    this.#launcher = new Launcher(limits, own);
  }

  get walls(): Promise<Walls> {
    return this.#launcher.walls;
  }

  get size(): number {
    return this.#entries.size;
  }

  /** A sandbox with another fingerprint gets no new calls, and finishes the ones that it has. */
  async acquire({ slot, fingerprint, spec, owner }: Wanted): Promise<Lease> {
    let entry = this.#current.get(slot);
    if (entry?.fingerprint !== fingerprint || entry.sandbox?.ending) {
      this.#current.delete(slot);
      entry = this.#add(slot, fingerprint, spec, owner);
      this.#current.set(slot, entry);
    }
    return this.#lease(entry);
  }

  /** Runs every handler's file in a sandbox of its own, and throws a StartFailure if one fails. */
  async tryStart(spec: SandboxSpec): Promise<void> {
    await this.briefly({ ...spec, load: { ...spec.load, eager: true } }, async () => {});
  }

  /** Starts a sandbox for this work alone, and stops it afterwards. */
  async briefly<T>(spec: SandboxSpec, work: (sandbox: Sandbox) => Promise<T>, owner = NOBODY): Promise<T> {
    const entry = this.#add("", "", async () => spec, owner);
    try {
      return await work((await this.#lease(entry)).sandbox);
    } finally {
      await this.#stop(entry, STOPPED);
    }
  }

  /** Every sandbox of a slot that may have a call in flight, replaced ones included. */
  busy(slot: string): Sandbox[] {
    return [...this.#entries].flatMap((entry) =>
      entry.slot === slot && entry.leases > 0 && entry.sandbox ? [entry.sandbox] : [],
    );
  }

  /** Lets the sandboxes of these slots finish their calls, and then stops them. */
  retire(isSlot: (slot: string) => boolean): void {
    for (const slot of this.#current.keys()) if (isSlot(slot)) this.#current.delete(slot);
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await Promise.all([...this.#entries].map((entry) => this.#stop(entry, STOPPED)));
    pidusage.clear();
    await this.#launcher.close();
  }

  async #lease(entry: Entry): Promise<Lease> {
    entry.leases++;
    const release = (): void => {
      entry.leases--;
      entry.lastUsed = performance.now();
    };
    return { sandbox: await (entry.starting as Promise<Sandbox>), release };
  }

  #add(slot: string, fingerprint: string, spec: Wanted["spec"], owner: SandboxOwner): Entry {
    if (this.#entries.size >= this.#limits.running) {
      const idle = this.#firstToGo();
      if (!idle) {
        throw new StudioError("unavailable", `All ${this.#limits.running} sandboxes are busy. Try again in a moment.`);
      }
      void this.#stop(idle, STOPPED);
    }
    const entry: Entry = { slot, fingerprint, leases: 0, lastUsed: performance.now(), lastChecked: 0, bytes: 0 };
    this.#entries.add(entry);
    entry.starting = this.#start(entry, spec, owner);
    entry.starting.catch(() => this.#forget(entry));
    return entry;
  }

  async #start(entry: Entry, makeSpec: Wanted["spec"], owner: SandboxOwner): Promise<Sandbox> {
    const spec = await makeSpec();
    // Starting is CPU-bound, so about one runs for each core. One that is slow gives up its turn after a second.
    const [sandbox, loading] = await this.#starts(async () => {
      const started = await this.#launcher.take(spec);
      entry.sandbox = started;
      if (!this.#entries.has(entry)) throw new StudioError("unavailable", (await started.kill(STOPPED)).message);
      void started.ended.then(() => this.#forget(entry));
      const loaded = started.load(spec, owner);
      // A trial comes just before a version goes live, and its callers should not wait for a second start.
      if (spec.load.eager) this.#launcher.keepSpare(spec).catch(() => {});
      await Promise.race([loaded, sleep(1_000, null, { ref: false })]);
      return [started, loaded] as const;
    });
    await loading;
    // A moment later, so that it does not take a core from the call that is waiting.
    if (spec.edited)
      sleep(SPARE_DELAY_MS, spec, { ref: false })
        .then((same) => this.#launcher.keepSpare(same))
        .catch(() => {});
    return sandbox;
  }

  #isCurrent(entry: Entry): boolean {
    return this.#current.get(entry.slot) === entry;
  }

  /** An idle sandbox that has been replaced, or else the one that has been idle longest. */
  #firstToGo(): Entry | undefined {
    const idle = [...this.#entries].filter(({ leases }) => leases === 0).sort((a, b) => a.lastUsed - b.lastUsed);
    return idle.find((entry) => !this.#isCurrent(entry)) ?? idle[0];
  }

  #forget(entry: Entry): void {
    this.#entries.delete(entry);
    if (this.#isCurrent(entry)) this.#current.delete(entry.slot);
  }

  async #stop(entry: Entry, ending: Ending): Promise<void> {
    this.#forget(entry);
    await entry.sandbox?.kill(ending);
  }

  #tick(): void {
    const [now, due]: [number, Entry[]] = [performance.now(), []];
    for (const entry of this.#entries) {
      const idleMs = entry.leases === 0 ? now - entry.lastUsed : 0;
      if (idleMs > (this.#isCurrent(entry) ? this.#limits.idleMs : LINGER_MS)) {
        void this.#stop(entry, STOPPED);
        continue;
      }
      entry.sandbox?.checkPulse(TICK_MS);
      if (idleMs > QUIET_MS && now - entry.lastChecked < QUIET_MS) continue;
      entry.lastChecked = now;
      entry.sandbox?.ping();
      if (entry.sandbox?.pid) due.push(entry);
    }
    if (this.#measuring || due.length === 0) return;
    this.#measuring = true;
    void this.#limitMemory(due).finally(() => {
      this.#measuring = false;
    });
  }

  /** V8's own limit leaves out ArrayBuffers, so resident memory is what counts. */
  async #limitMemory(due: Entry[]): Promise<void> {
    // It rejects when every one of the processes has just ended.
    const usage = await pidusage(due.map(({ sandbox }) => sandbox?.pid as number)).catch(() => undefined);
    for (const entry of due) entry.bytes = usage?.[entry.sandbox?.pid ?? 0]?.memory ?? 0;
    const sized = [...this.#entries];
    const [largest] = sized.sort((a, b) => b.bytes - a.bytes);
    const { memoryBytes, totalMemoryBytes } = this.#limits;
    const greedy = sized.filter(({ bytes }) => bytes > memoryBytes);
    for (const entry of greedy) void this.#stop(entry, outOfMemory(memoryBytes));
    if (largest && greedy.length === 0 && sized.reduce((sum, { bytes }) => sum + bytes, 0) > totalMemoryBytes) {
      const message = "Sandboxes were using half of the machine's memory, and this one, the largest, was stopped.";
      void this.#stop(this.#firstToGo() ?? largest, { outcome: "out_of_memory", message });
    }
  }
}
