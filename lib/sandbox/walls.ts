import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { SandboxLimits } from "@/lib/base/config";
import { denoBinary, denoEnvironment } from "./deno";
import { removePidFile, withPidFile } from "./socket-folder";

export type Wall = { up: true } | { up: false; reason: string };

/** What stands around a sandbox besides Deno's own permissions. Each is used where it works. */
export interface Walls {
  bubblewrap: Wall;
  hardMemoryLimit: Wall;
  endsWithStudio: Wall;
}

/** What the hard limit allows beyond the one that is watched. V8 reserves about 512 MiB that it never touches. */
export const HARD_MARGIN_BYTES = 768 * 1024 * 1024;
/** Where bubblewrap writes, as JSON, the id that its child has outside. */
export const INFO_FD = 3;
/** A shell's exit code for a command that it cannot find. */
const NOT_FOUND = 127;

/** The C library, and what it reads to look a name up. */
const SYSTEM_PATHS = [
  ...["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"],
  ...["/etc/hosts", "/etc/resolv.conf", "/etc/nsswitch.conf", "/etc/host.conf", "/etc/gai.conf"],
];

/** A spinning sandbox never sees its channel close, so the kernel must end it if the studio dies. */
const SETPRIV = ["setpriv", "--pdeathsig", "KILL"];

/** Stops an allocation that would outrun the memory watch. */
const prlimit = (memoryBytes: number): string[] => ["prlimit", `--data=${memoryBytes + HARD_MARGIN_BYTES}`, "--core=0"];

/** The network is shared, so allowed hosts remain Deno's to enforce. */
function bubblewrap(readable: string[]): string[] {
  const { DENO_CERT } = denoEnvironment();
  const bind = (flag: string, paths: string[]): string[] => paths.flatMap((path) => [flag, path, path]);
  return [
    ...["bwrap", "--unshare-all", "--share-net", "--die-with-parent", "--as-pid-1", "--cap-drop", "ALL"],
    ...bind("--ro-bind-try", DENO_CERT ? [...SYSTEM_PATHS, DENO_CERT] : SYSTEM_PATHS),
    ...bind("--ro-bind", [denoBinary(), ...readable]),
    // All that Deno needs of /proc, which many containers do not let one mount.
    ...["--symlink", denoBinary(), "/proc/self/exe"],
    ...bind("--dev-bind", ["/dev/null", "/dev/urandom"]),
    ...["--remount-ro", "/"],
  ];
}

/** The trial has a pid file as a sandbox does, since a bubblewrap that is just starting could outlive the studio. */
async function tryOut(words: string[], debianPackage: string, pidFolder: string, timeoutMs: number): Promise<Wall> {
  if (process.platform !== "linux") return { up: false, reason: "It needs Linux." };
  const [shell = "", ...args] = [...withPidFile(pidFolder), ...words];
  const child = spawn(shell, args, { env: denoEnvironment(), stdio: ["ignore", "ignore", "pipe"], detached: true });
  const ending = Promise.all([once(child, "exit"), text(child.stderr)]).then(
    ([[code], stderr]) => ({ code, stderr }),
    ({ message }: Error) => ({ code: null, stderr: message }),
  );
  const end = await Promise.race([ending, sleep(timeoutMs, undefined, { ref: false })]);
  if (!end) {
    try {
      process.kill(-(child.pid as number), "SIGKILL");
    } catch {
      // It has just ended by itself.
    }
  }
  await removePidFile(pidFolder, child.pid);
  if (end?.code === 0) return { up: true };
  const [command] = words;
  if (end?.code === NOT_FOUND)
    return { up: false, reason: `${command} was not found. Install ${debianPackage}, and start the studio again.` };
  return { up: false, reason: `${command} does not work here. ${end ? end.stderr : "It hung."}`.trim() };
}

export async function findWalls(
  { memoryBytes, useBubblewrap }: SandboxLimits,
  pidFolder: string,
  timeoutMs = 20_000,
): Promise<Walls> {
  const wrappedDeno = [...bubblewrap([]), denoBinary(), "eval", "--no-config", "Deno.execPath()"];
  const [wrapped, hardMemoryLimit, endsWithStudio] = await Promise.all([
    useBubblewrap
      ? tryOut(wrappedDeno, "bubblewrap", pidFolder, timeoutMs)
      : { up: false, reason: "MORTISE_BUBBLEWRAP is off." },
    tryOut([...prlimit(memoryBytes), "true"], "util-linux", pidFolder, timeoutMs),
    tryOut([...SETPRIV, "true"], "util-linux", pidFolder, timeoutMs),
  ]);
  return { bubblewrap: wrapped, hardMemoryLimit, endsWithStudio };
}

/** The words that go before a sandbox's own command. */
export function wallsCommand(walls: Walls, memoryBytes: number, readable: string[]): string[] {
  return [
    ...(walls.endsWithStudio.up ? SETPRIV : []),
    ...(walls.hardMemoryLimit.up ? prlimit(memoryBytes) : []),
    ...(walls.bubblewrap.up ? [...bubblewrap(readable), "--info-fd", String(INFO_FD)] : []),
  ];
}
