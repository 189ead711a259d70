import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { StudioError } from "@/lib/base/errors";
import { packageRoot } from "@/lib/base/package-root";

export const BOOT = join(packageRoot, "dist/sandbox.js");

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

export function denoEnvironment(): NodeJS.ProcessEnv {
  const { PATH, DENO_CERT } = process.env;
  return {
    PATH,
    DENO_CERT,
    DENO_DIR: NOWHERE,
    TMPDIR: NOWHERE,
    DENO_NO_UPDATE_CHECK: "1",
    // glibc would give each of Deno's threads a heap of its own, which an idle sandbox pays for.
    MALLOC_ARENA_MAX: "1",
    NO_COLOR: "1",
    TZ: "UTC",
  } as never;
}

/** With no permissions but those in `grants`. */
export function denoArguments(memoryBytes: number, grants: string[] = [], socket?: string): string[] {
  return [
    ...["run", "--no-config", "--no-prompt", "--no-remote", "--no-npm", "--no-lock", "--deny-import", "--ignore-env"],
    ...["--allow-sys=osRelease", "--unstable-no-legacy-abort"],
    `--v8-flags=--max-old-space-size=${memoryBytes / 1024 / 1024}`,
    ...[...grants, BOOT, ...(socket ? [socket] : [])],
  ];
}
