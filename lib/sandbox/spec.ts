import type { NetworkSettings } from "@/lib/base/network-policy";
import type { Load } from "@/runtime/entries/sandbox/messages";

/** Everything needed to start one sandbox. */
export interface SandboxSpec {
  load: Load;
  sourceMap: string;
  network: NetworkSettings;
  timeoutMs: number;
  /** A draft, whose next edit will soon need another sandbox like this one. */
  edited?: boolean;
}
