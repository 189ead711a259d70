import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { StudioError } from "@/lib/base/errors";
import { limits } from "@/runtime/definition/limits";

/** Flags win over the operator's configuration, which supplies the rest: registries, credentials, proxies and the cache. */
const FLAGS = [
  "--ignore-scripts",
  // These hold for every package in the tree, and before anything is fetched.
  ...["--allow-git=none", "--allow-remote=none", "--allow-file=none", "--allow-directory=none"],
  ...["--global=false", "--install-strategy=hoisted", "--bin-links=false", "--include=optional", "--include=peer"],
  ...["--save", "--save-prefix=^", "--package-lock", "--omit-lockfile-registry-resolved"],
  ...["--audit=false", "--fund=false", "--update-notifier=false", "--json", "--loglevel=http", "--logs-max=0"],
  "--fetch-retry-mintimeout=500",
];

/** The studio's own copy. The one that comes with Node may be too old to know the --allow flags, and would ignore them. */
const npmCommand = (): string =>
  join(dirname(createRequire(import.meta.url).resolve("npm/package.json")), "bin/npm-cli.js");

function explain(output: string, dir: string): string {
  const { code = "", summary = "", detail = "" } = /^\{/.test(output) ? (JSON.parse(output).error ?? {}) : {};
  const said = `${summary} ${detail}`;
  if (code === "E404")
    return `The registry has no package ${/'(\S+?)(@[^@']*)?'/.exec(detail)?.[1] ?? "of that name"}.`;
  if (/^EALLOW/.test(code)) {
    const name = /Refusing to fetch "(@?[^@"]+)@/.exec(said)?.[1] ?? "A dependency";
    return `${name} would come from git, a file or a URL. Packages come only from the registry, and so must all that they depend on.`;
  }
  if (/^(ECONN|ENOTFOUND|EAI_|ETIMEDOUT|ENOTCACHED)/.test(code)) return `The npm registry cannot be reached (${code}).`;
  return `npm failed: ${String(summary).replaceAll(dir, ".").slice(0, 500) || code || "it gave no reason."}`;
}

/** Runs npm in `dir`. `onFetch` is called for each answer from the registry or its cache. */
export function runNpm(args: string[], dir: string, onFetch: () => void, signal: AbortSignal): Promise<void> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("MORTISE_")));
  const options = {
    cwd: dir,
    env: env as never,
    signal,
    timeout: limits.installMs,
    killSignal: "SIGKILL",
    maxBuffer: 2 ** 26,
  } as const;
  return new Promise((resolve, reject) => {
    const child = execFile(
      process.execPath,
      [npmCommand(), ...args, ...FLAGS, `--prefix=${dir}`],
      options,
      (error, output) => {
        if (!error) return resolve();
        const late = `Installing took longer than the limit of ${limits.installMs / 60_000} minutes.`;
        reject(new StudioError("cannot_install", error.killed ? late : explain(output, dir)));
      },
    );
    child.stderr?.on("data", (chunk: string) => {
      for (const _line of chunk.matchAll(/^npm http /gm)) onFetch();
    });
  });
}
