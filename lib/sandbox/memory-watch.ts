import pidusage from "pidusage";
import type { Sandbox } from "./sandbox";

/** Keeps each sandbox's resident memory as last measured. V8's own limit leaves out ArrayBuffers, so this is what counts. */
export class MemoryWatch {
  readonly #bytes = new WeakMap<Sandbox, number>();
  #measuring = false;

  bytesOf(sandbox: Sandbox | undefined): number {
    return (sandbox && this.#bytes.get(sandbox)) ?? 0;
  }

  /** Resolves with false, and measures nothing, while an earlier measurement is under way. */
  async measure(sandboxes: Sandbox[]): Promise<boolean> {
    const running = sandboxes.filter(({ pid }) => pid);
    if (this.#measuring || running.length === 0) return false;
    this.#measuring = true;
    // It rejects when every one of the processes has just ended.
    const usage = await pidusage(running.map(({ pid }) => pid as number)).catch(() => undefined);
    for (const sandbox of running) this.#bytes.set(sandbox, usage?.[sandbox.pid ?? 0]?.memory ?? 0);
    this.#measuring = false;
    return true;
  }

  close(): void {
    pidusage.clear();
  }
}
