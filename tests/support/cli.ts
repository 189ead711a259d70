import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inject, onTestFinished, vi } from "vitest";
import { runCommand } from "@/lib/cli/program";
import { writeFiles } from "@/runtime/project/disk";
import { ADMIN_TOKEN, removeDir, spawnMortise, tempDir } from "./studio";

export const env = { MORTISE_URL: inject("studio").url, MORTISE_TOKEN: ADMIN_TOKEN };

// Each gives the exit code, and then all that was printed.

export async function spawned(dir, args) {
  const started = spawnMortise(args, { cwd: dir, env });
  return `${await started.exited} ${started.stdout}${started.stderr}`;
}

export async function inProcess(dir, args, settings = env) {
  const [cwd, printed] = [process.cwd(), { log: "", error: "" }];
  for (const level of ["log", "error"])
    vi.spyOn(console, level).mockImplementation((text) => {
      printed[level] += `${text}\n`;
    });
  for (const name of Object.keys(process.env)) if (/^(MORTISE_|PORT$)/.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(name, value);
  process.chdir(dir);
  try {
    return `${(await runCommand(args)) ? (process.exitCode ?? 0) : 1} ${printed.log}${printed.error}`;
  } finally {
    process.exitCode = undefined;
    process.chdir(cwd);
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
  }
}

export function folder(dir = tempDir()) {
  onTestFinished(() => removeDir(dir));
  return {
    dir,
    read: (path) => readFileSync(join(dir, path), "utf8"),
    write: (path, text) => writeFiles(dir, [[path, text]]),
    mortise: (...args) => inProcess(dir, args),
  };
}
