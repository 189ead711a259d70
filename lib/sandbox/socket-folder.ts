import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { log } from "@/lib/base/log";

/**
 * Waits for its input to close, which the kernel sees to however the studio ends. The kernel also ends most sandboxes
 * then, but not the child of a bubblewrap that was just starting, which would wait for its parent for ever. The list is
 * moved first, so that a process which comes too late for it cannot add itself, and does not start.
 */
const SWEEP = `
read -r _
[ -O "$1" ] || exit
if mv "$1/running" "$1/ended"; then
  for file in "$1"/ended/*; do [ -e "$file" ] && kill -s KILL -- "-\${file##*/}"; done
fi
rm -rf "$1"`;

/** Put before a command, these words list its process group in `pidFolder`. It lists itself, so no kill can come between. */
export const withPidFile = (pidFolder: string): string[] => ["/bin/sh", "-c", ': > "$0/$$" && exec "$@"', pidFolder];

/** Call it once a process has ended, since its id may be given to another. */
export const removePidFile = (pidFolder: string, pid: number | undefined): Promise<void> =>
  rm(join(pidFolder, String(pid)), { force: true });

export interface SandboxPaths {
  /** It lies in a folder that holds nothing else. */
  socket: string;
  pidFolder: string;
}

/** The folder of a studio's sandboxes, and a shell that clears away both it and them once the studio is gone. */
export class SocketFolder {
  readonly #path: string;
  readonly #sweeper: ChildProcess;
  readonly #swept: Promise<unknown>;
  #serial = 0;

  constructor() {
    // A socket's path must stay under about 100 bytes, and a comma in it would split a flag.
    const base = realpathSync(tmpdir());
    this.#path = mkdtempSync(join(base.length > 70 || base.includes(",") ? realpathSync("/tmp") : base, "mortise-"));
    this.#sweeper = spawn("/bin/sh", ["-c", SWEEP, "mortise-sweeper", this.#path], {
      cwd: "/",
      env: { PATH: process.env.PATH } as never,
      stdio: ["pipe", "ignore", "ignore"],
      detached: true,
    });
    this.#swept = once(this.#sweeper, "exit").catch((err) => log.error({ err }, "The sweeper did not start"));
    this.#sweeper.unref();
  }

  pidFolder(): string {
    return this.#made("running");
  }

  newPaths(): SandboxPaths {
    const folder = this.#made(String(++this.#serial));
    return { socket: join(folder, "c"), pidFolder: this.pidFolder() };
  }

  async close(): Promise<void> {
    this.#sweeper.ref();
    this.#sweeper.stdin?.destroy();
    await this.#swept;
    // The shell itself may have been killed.
    rmSync(this.#path, { recursive: true, force: true });
  }

  #made(name: string): string {
    const folder = join(this.#path, name);
    // Its parent is made too, since systems clear old folders out of /tmp.
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  }
}
