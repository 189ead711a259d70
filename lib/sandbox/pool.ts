import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { SandboxLimits } from "@/lib/base/config";
import { StudioError } from "@/lib/base/errors";
import { type Ending, outOfMemory, STOPPED } from "./endings";
import { CallRates, chooseToEvict, type Occupant } from "./eviction";
import { Launcher } from "./launcher";
import { MemoryWatch } from "./memory-watch";
import { NOBODY, type Sandbox, type SandboxOwner } from "./sandbox";
import type { Lease, SandboxRequest, SandboxSpec } from "./spec";
import type { OwnServices } from "./surroundings";
import type { Walls } from "./walls";

const TICK_MS = 250;
/** A sandbox that has had no call for this long is pinged and measured only this often, since a hundred would be felt. */
const QUIET_MS = 4_000;
/** A replaced sandbox stays this long after its last call, for a write that the handler did not wait for. */
const LINGER_MS = 200;
const SPARE_DELAY_MS = 50;
/** At the limit, a call waits this long for a rarely called sandbox to become free, and looks again this often. */
const [ROOM_WAIT_MS, ROOM_CHECK_MS] = [10_000, 20];
/** A sandbox that has been busy for less than this is expected to be free soon. */
const SOON_MS = 1_000;
/** This many trials of a version run at once beside the limit, and as many of each kind of temporary sandbox. */
const MOST_TEMPORARY = 4;

interface Entry {
  request: SandboxRequest;
  /** Only a sandbox that has a place counts toward the limit. A temporary one needs none. */
  hasPlace: boolean;
  loading: Promise<Sandbox>;
  loaded?: true;
  sandbox?: Sandbox;
  leases: number;
  startedAt: number;
  /** When it last became busy or idle. */
  since: number;
  lastChecked: number;
}

/** Starts sandboxes on demand, and stops those that are replaced, idle, stuck or greedy. */
export class SandboxPool {
  readonly #limits: SandboxLimits;
  readonly #launcher: Launcher;
  readonly #entries = new Set<Entry>();
  readonly #current = new Map<string, Entry>();
  readonly #rates = new CallRates();
  readonly #memory = new MemoryWatch();
  /** Starting is CPU-bound, so about one runs for each core. */
  readonly #starts = pLimit(Math.max(2, availableParallelism()));
  /** Starts that evict another run one at a time, so that they leave CPU for the servers that are running. */
  readonly #evictions = pLimit(1);
  readonly #trials = pLimit(MOST_TEMPORARY);
  /** Replayed tests hold up a publish, so they do not wait behind work that depends on other servers. */
  readonly #temporaries = { replay: pLimit(MOST_TEMPORARY), real: pLimit(MOST_TEMPORARY) };
  readonly #timer = setInterval(() => this.#tick(), TICK_MS).unref();

  constructor(limits: SandboxLimits, own: OwnServices) {
    this.#limits = limits;
    this.#launcher = new Launcher(limits, own);
  }

  get walls(): Promise<Walls> {
    return this.#launcher.walls;
  }

  get size(): number {
    return [...this.#entries].filter(({ hasPlace, sandbox }) => hasPlace || sandbox).length;
  }

  /** Tells whether a call would find its sandbox ready. */
  isRunning({ slot, fingerprint }: SandboxRequest): boolean {
    const entry = this.#current.get(slot);
    return entry?.loaded === true && entry.request.fingerprint === fingerprint;
  }

  /** A sandbox with another fingerprint gets no new calls, and finishes the ones that it has. */
  acquire(request: SandboxRequest): Lease {
    const now = performance.now();
    let entry = this.#current.get(request.slot);
    this.#rates.add(request.slot, now);
    if (entry?.request.fingerprint !== request.fingerprint || entry.sandbox?.ending) {
      this.#current.delete(request.slot);
      entry = this.#add(request, (added) => this.#startInPlace(added));
      this.#current.set(request.slot, entry);
    }
    const leased = entry;
    if (leased.leases++ === 0) leased.since = now;
    const release = (): void => {
      if (--leased.leases === 0) leased.since = performance.now();
    };
    return { sandbox: (leased.loaded && leased.sandbox) || leased.loading, release };
  }

  /** Runs every handler's file in a sandbox of its own, and throws a StartFailure if one fails. It waits for no call. */
  tryStart(spec: SandboxSpec): Promise<void> {
    return this.#trials(() => this.#use({ ...spec, load: { ...spec.load, eager: true } }, async () => {}, NOBODY));
  }

  /** Starts a sandbox for this work alone, and stops it afterwards. */
  withTemporary<T>(
    kind: "replay" | "real",
    spec: SandboxSpec,
    work: (sandbox: Sandbox) => Promise<T>,
    owner = NOBODY,
  ): Promise<T> {
    return this.#temporaries[kind](() => this.#use(spec, work, owner));
  }

  /** Lists every sandbox of a slot that may have a call in flight, replaced ones included. */
  busy(slot: string): Sandbox[] {
    return [...this.#entries].flatMap(({ request, leases, sandbox }) =>
      (request.slot === slot || request.slot.startsWith(`${slot}-v`)) && leases > 0 && sandbox ? [sandbox] : [],
    );
  }

  /** Lists what each sandbox was started for. */
  requests(): SandboxRequest[] {
    return Array.from(this.#entries, ({ request }) => request);
  }

  /** Lets the matching sandboxes finish their calls, and then stops them. */
  retire(matches: (request: SandboxRequest) => boolean): void {
    for (const [slot, entry] of this.#current) {
      if (!matches(entry.request)) continue;
      this.#current.delete(slot);
      if (entry.leases === 0 && performance.now() - entry.since > LINGER_MS) void this.#stop(entry, STOPPED);
    }
  }

  /** Stops the matching sandboxes at once. Their calls in flight are told `ending`. */
  stop(matches: (request: SandboxRequest) => boolean, ending: Ending): void {
    for (const entry of this.#entries) if (matches(entry.request)) void this.#stop(entry, ending);
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await Promise.all([...this.#entries].map((entry) => this.#stop(entry, STOPPED)));
    this.#memory.close();
    await this.#launcher.close();
  }

  async #use<T>(spec: SandboxSpec, work: (sandbox: Sandbox) => Promise<T>, owner: SandboxOwner): Promise<T> {
    const request = { slot: "", fingerprint: "", revocable: [], spec: async () => spec, owner };
    const entry = this.#add(request, async (added) => (await this.#load(added, spec)).loaded);
    entry.leases = 1;
    try {
      return await work(await entry.loading);
    } finally {
      await this.#stop(entry, STOPPED);
    }
  }

  #add(request: SandboxRequest, start: (entry: Entry) => Promise<Sandbox>): Entry {
    const now = performance.now();
    const entry = { request, hasPlace: false, leases: 0, startedAt: now, since: now, lastChecked: 0 } as Entry;
    this.#entries.add(entry);
    entry.loading = start(entry);
    entry.loading.then(
      () => Object.assign(entry, { loaded: true, since: performance.now() }),
      () => this.#forget(entry),
    );
    return entry;
  }

  async #startInPlace(entry: Entry): Promise<Sandbox> {
    const replaced = this.#isFull() && this.#occupants().find(({ rate, free }) => rate === 0 && free === "now");
    if (replaced) void this.#stop(replaced.entry, STOPPED);
    entry.hasPlace = !this.#isFull();
    // A draft's build can take minutes, so it is done before joining a queue that others wait in.
    const spec = await entry.request.spec();
    const deadline = performance.now() + ROOM_WAIT_MS;
    const { loaded } = await (entry.hasPlace
      ? this.#starts(() => this.#load(entry, spec))
      : this.#evictions(async () => {
          await this.#makeRoom(entry, deadline);
          return this.#load(entry, spec);
        }));
    return loaded;
  }

  /** Resolves once the server is loaded, or after a second, when a slow start gives up its turn. */
  async #load(entry: Entry, spec: SandboxSpec): Promise<{ loaded: Promise<Sandbox> }> {
    const sandbox = await this.#launcher.take(spec);
    entry.sandbox = sandbox;
    if (!this.#entries.has(entry)) throw new StudioError("unavailable", (await sandbox.kill(STOPPED)).message);
    void sandbox.ended.then(() => this.#forget(entry));
    const keepSpare = (): void => void this.#launcher.keepSpare(spec).catch(() => {});
    const loaded = sandbox.load(spec, entry.request.owner).then(() => {
      // The spare starts a moment later, so that it does not take a core from the call that is waiting.
      if (spec.edited) setTimeout(keepSpare, SPARE_DELAY_MS).unref();
      return sandbox;
    });
    // A trial comes just before a version goes live, and its callers should not wait for a second start.
    if (spec.load.eager) keepSpare();
    await Promise.race([loaded, sleep(1_000, null, { ref: false })]);
    return { loaded };
  }

  async #makeRoom(entry: Entry, deadline: number): Promise<void> {
    const busy = (): StudioError =>
      new StudioError(
        "unavailable",
        `All ${this.#limits.running} sandboxes are busy. Try again in a moment, or raise MORTISE_MAX_SANDBOXES.`,
      );
    for (;;) {
      if (entry.leases === 0 || !this.#entries.has(entry) || performance.now() > deadline) throw busy();
      if (!this.#isFull()) break;
      const choice = chooseToEvict(this.#occupants());
      if (choice === "none") throw busy();
      if (choice === "wait") await sleep(ROOM_CHECK_MS);
      else void this.#stop(choice.entry, STOPPED);
    }
    entry.hasPlace = true;
  }

  #isFull(): boolean {
    return [...this.#entries].filter(({ hasPlace }) => hasPlace).length >= this.#limits.running;
  }

  #occupants(): (Occupant & { entry: Entry })[] {
    const now = performance.now();
    return [...this.#entries]
      .filter(({ hasPlace }) => hasPlace)
      .map((entry) => ({
        entry,
        rate: this.#isCurrent(entry) ? this.#rates.of(entry.request.slot, now) : 0,
        startedAt: entry.startedAt,
        free:
          entry.leases === 0
            ? "now"
            : now - entry.since < (entry.loaded ? SOON_MS : ROOM_WAIT_MS / 2)
              ? "soon"
              : "later",
      }));
  }

  #isCurrent(entry: Entry): boolean {
    return this.#current.get(entry.request.slot) === entry;
  }

  #forget(entry: Entry): void {
    this.#entries.delete(entry);
    if (this.#isCurrent(entry)) this.#current.delete(entry.request.slot);
  }

  async #stop(entry: Entry, ending: Ending): Promise<void> {
    this.#forget(entry);
    await entry.sandbox?.kill(ending);
  }

  #tick(): void {
    const [now, due]: [number, Sandbox[]] = [performance.now(), []];
    for (const entry of this.#entries) {
      const idleMs = entry.leases === 0 ? now - entry.since : 0;
      if (idleMs > (this.#isCurrent(entry) ? this.#limits.idleMs : LINGER_MS)) {
        void this.#stop(entry, STOPPED);
        continue;
      }
      entry.sandbox?.checkPulse(TICK_MS);
      if (!entry.sandbox || (idleMs > QUIET_MS && now - entry.lastChecked < QUIET_MS)) continue;
      entry.lastChecked = now;
      entry.sandbox.ping();
      due.push(entry.sandbox);
    }
    void this.#memory.measure(due).then((measured) => measured && this.#limitMemory());
  }

  #limitMemory(): void {
    const { memoryBytes, totalMemoryBytes } = this.#limits;
    const sized = [...this.#entries].map((entry) => ({ entry, bytes: this.#memory.bytesOf(entry.sandbox) }));
    const [largest] = sized.sort((a, b) => b.bytes - a.bytes);
    const greedy = sized.filter(({ bytes }) => bytes > memoryBytes);
    for (const { entry } of greedy) void this.#stop(entry, outOfMemory(memoryBytes));
    if (!largest || greedy.length > 0 || sized.reduce((sum, { bytes }) => sum + bytes, 0) <= totalMemoryBytes) return;
    const idle = chooseToEvict(this.#occupants().filter(({ free }) => free === "now"));
    const message = "Sandboxes were using half of the machine's memory, and this one, the largest, was stopped.";
    void this.#stop((typeof idle === "string" ? largest : idle).entry, { outcome: "out_of_memory", message });
  }
}
