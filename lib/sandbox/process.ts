import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import type { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import type { NetworkPolicy } from "@/lib/base/network-policy";
import { BOOT, denoArguments, denoBinary, denoEnvironment } from "./deno";
import { removePidFile, type SandboxPaths, withPidFile } from "./socket-folder";
import type { OwnServices } from "./surroundings";
import { INFO_FD, type Walls, wallsCommand } from "./walls";

export interface Launch extends SandboxPaths {
  policy: NetworkPolicy;
  /** The loopback ports that the policy always denies. */
  ownPorts: number[];
  own: OwnServices;
  memoryBytes: number;
  walls: Walls;
  image: Buffer;
}

export interface Exit {
  /** An example is "exited with code 3". */
  how: string;
  /** Only the end of the output is kept. */
  stderr: string;
}

function commandFor({ socket, pidFolder, policy, memoryBytes, walls }: Launch): string[] {
  const grants = [
    `--allow-net=${[`unix:${socket}`, ...policy.allow].join(",")}`,
    `--deny-net=${policy.deny.join(",")}`,
    // Deno needs these two to open the socket. The entry revokes both before it loads the author's code.
    `--allow-read=${socket}`,
    `--allow-write=${socket}`,
  ];
  return [
    ...withPidFile(pidFolder),
    ...wallsCommand(walls, memoryBytes, [BOOT, dirname(socket)]),
    denoBinary(),
    ...denoArguments(memoryBytes, grants, socket),
  ];
}

/** One Deno process, inside the walls that are up. */
export class DenoProcess {
  /** Deno's own, and not that of the bubblewrap around it. It is known a moment after the start. */
  pid: number | undefined;
  readonly exited: Promise<Exit>;
  readonly #child: ChildProcess;
  readonly #identified: Promise<void>;

  constructor(launch: Launch) {
    const [command = "", ...args] = commandFor(launch);
    const wrapped = launch.walls.bubblewrap.up;
    // Detached, so that Ctrl+C in the terminal reaches the studio alone and calls in flight can finish.
    this.#child = spawn(command, args, {
      cwd: "/",
      env: denoEnvironment(),
      stdio: ["pipe", "ignore", "pipe", wrapped ? "pipe" : "ignore"],
      detached: true,
    });
    // A process that dies before it reads says why by its exit.
    this.#child.stdin?.on("error", () => {}).end(launch.image);
    this.exited = this.#watch(launch.pidFolder);
    this.#identified = this.#identify(wrapped);
  }

  /** Deno itself is killed, so that bubblewrap outlives it and leaves no zombie. */
  async kill(): Promise<void> {
    await this.#identified;
    if (this.pid === undefined || this.#child.exitCode !== null || this.#child.signalCode !== null) return;
    try {
      process.kill(this.pid, "SIGKILL");
    } catch {
      // It has just ended by itself.
    }
  }

  async #identify(wrapped: boolean): Promise<void> {
    // A bubblewrap that fails at once writes nothing.
    const info = wrapped && (await json(this.#child.stdio?.[INFO_FD] as Readable).catch(() => undefined));
    this.pid = info ? (info as { "child-pid": number })["child-pid"] : this.#child.pid;
  }

  async #watch(pidFolder: string): Promise<Exit> {
    let stderr = "";
    this.#child.stderr?.setEncoding("utf8").on("data", (chunk: string) => {
      stderr = (stderr + chunk).slice(-16_384);
    });
    const [code, signal] = await once(this.#child, "close").catch((error: Error) => [null, error.message]);
    await removePidFile(pidFolder, this.#child.pid);
    return { how: signal === null ? `exited with code ${code}` : `ended (${signal})`, stderr };
  }
}
