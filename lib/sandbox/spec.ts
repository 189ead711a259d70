import type { NetworkSettings } from "@/lib/base/network-policy";
import type { Load } from "@/runtime/entries/sandbox/messages";
import type { Sender } from "./relayed-requests";
import type { Sandbox, SandboxOwner } from "./sandbox";
import type { OwnServices } from "./surroundings";

/** Everything needed to start one sandbox. */
export interface SandboxSpec {
  load: Load;
  sourceMap: string;
  network: NetworkSettings;
  timeoutMs: number;
  /** It is set for a draft, whose next edit will soon need another sandbox like this one. */
  edited?: boolean;
  /** A draft's sandbox answers clients that connect or list, so its spare prepares the SDK too. */
  answersLists?: boolean;
  /** It is set if the server has locked or personal values, none of which is in `load`, or may call other servers of the studio. */
  openSender?(own: OwnServices): Sender;
  /** Some of its calls may use the caller or a personal value. */
  actsAsCaller?: boolean;
}

/** Which sandbox a call needs, and how to start it if it is not running. */
export interface SandboxRequest {
  /** It names one endpoint of one server, which has one current sandbox. */
  slot: string;
  /** It changes with anything that is fixed at a sandbox's start. */
  fingerprint: string;
  /** What the sandbox is given that an admin or an editor can take back, such as a value or a private host. */
  revocable: string[];
  spec(): Promise<SandboxSpec>;
  owner: SandboxOwner;
}

/** Keeps a sandbox from being stopped as idle. */
export interface Lease {
  /** It is a promise while the sandbox starts, which rejects with a StartFailure or a StudioError. */
  sandbox: Sandbox | Promise<Sandbox>;
  release(): void;
}
