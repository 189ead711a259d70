import { type ChildProcessByStdio, spawn, spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { StudioError } from "@/lib/errors";
import { packageRoot } from "@/lib/studio/package-root";
import type { NetworkPolicy } from "./network-policy";

export interface Launch {
  httpSocket: string;
  controlSocket: string;
  policy: NetworkPolicy;
  memoryBytes: number;
}

export type DenoProcess = ChildProcessByStdio<null, null, Readable>;

const MiB = 1024 * 1024;
/** A path that cannot exist. localStorage and caches need no permission, and would otherwise write to disk. */
const NOWHERE = "/dev/null/nowhere";

/** The binary itself. The `deno` package's own command would leave a Node process in front of each sandbox. */
export function denoBinary(): string {
  const platform = `@deno/${process.platform}-${process.arch}${process.platform === "linux" ? "-glibc" : ""}`;
  try {
    const deno = createRequire(import.meta.url).resolve("deno/package.json");
    return join(dirname(createRequire(deno).resolve(`${platform}/package.json`)), "deno");
  } catch {
    throw new StudioError(
      "unavailable",
      `The sandbox needs the package ${platform}, so install with optional dependencies.`,
    );
  }
}

const working = new Map<string, boolean>();

/** util-linux programs that set something on the process and then become it. Each is used where it works. */
function wrappers(memoryBytes: number): string[] {
  const candidates = [
    // A spinning sandbox never sees its control connection close, so the kernel ends it if the studio dies.
    ["setpriv", "--pdeathsig", "KILL"],
    // Stops an allocation that would outrun the memory watch. V8 reserves about 512 MiB that it never touches.
    ["prlimit", `--data=${memoryBytes + 1280 * MiB}`, "--core=0"],
  ] as const;
  return candidates.flatMap(([command, ...args]) => {
    if (!working.has(command)) working.set(command, spawnSync(command, [...args, "true"]).status === 0);
    return working.get(command) ? [command, ...args] : [];
  });
}

export function launchDeno({ httpSocket, controlSocket, policy, memoryBytes }: Launch): DenoProcess {
  const sockets = [httpSocket, controlSocket];
  const [command, ...args] = [
    ...wrappers(memoryBytes),
    denoBinary(),
    ...["run", "--no-config", "--no-prompt", "--no-remote", "--no-npm", "--no-lock", "--deny-import", "--ignore-env"],
    ...["--allow-sys=osRelease", "--unstable-no-legacy-abort"],
    `--v8-flags=--max-old-space-size=${memoryBytes / MiB}`,
    `--allow-net=${[...sockets.map((socket) => `unix:${socket}`), ...policy.allow].join(",")}`,
    `--deny-net=${policy.deny.join(",")}`,
    // Only to open the two sockets. The entry revokes both before it loads the author's code.
    `--allow-read=${sockets.join(",")}`,
    `--allow-write=${sockets.join(",")}`,
    join(packageRoot, "dist/sandbox.js"),
    ...sockets,
  ];
  const { PATH, DENO_CERT } = process.env;
  const env = {
    PATH,
    DENO_CERT,
    DENO_DIR: NOWHERE,
    TMPDIR: NOWHERE,
    DENO_NO_UPDATE_CHECK: "1",
    NO_COLOR: "1",
    TZ: "UTC",
  };
  // Detached, so that Ctrl+C in the terminal reaches the studio alone and calls in flight can finish.
  return spawn(command as string, args, {
    cwd: "/",
    env: env as never,
    stdio: ["ignore", "ignore", "pipe"],
    detached: true,
  });
}
