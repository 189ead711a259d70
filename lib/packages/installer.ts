import { createHash } from "node:crypto";
import { mkdir, mkdtemp, readdir, readFile, realpath, rename, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import pLimit from "p-limit";
import { StudioError } from "@/lib/base/errors";
import { runNpm } from "./npm";
import { nativeFault } from "./rules";

export type Dependencies = Record<string, string>;

export interface Installation {
  dir: string;
  dependencies: Dependencies;
  lockfile: string;
}

export interface InstallRequest {
  dependencies: Dependencies;
  /** Its versions are kept wherever they still fit. */
  lockfile: string | undefined;
  /** `name@range`, to install as well. */
  add?: string;
  onFetch(): void;
}

export const keyOf = (dependencies: Dependencies): string =>
  createHash("sha256")
    .update(JSON.stringify(Object.entries(dependencies).sort()))
    .digest("hex")
    .slice(0, 16);

export const pins = (lockfile: string, dependencies: Dependencies): boolean =>
  keyOf(JSON.parse(lockfile).packages[""].dependencies ?? {}) === keyOf(dependencies);

const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true });

/** Keeps each server's node_modules in a folder named for its dependencies. All of it is a cache, and can be deleted. */
export class Installer {
  readonly #root: string;
  readonly #turns = pLimit(2);
  readonly #closing = new AbortController();

  constructor(root: string) {
    this.#root = root;
  }

  async find(serverId: string, dependencies: Dependencies): Promise<Installation | undefined> {
    const dir = join(this.#root, serverId, keyOf(dependencies));
    const lockfile = await readFile(join(dir, "package-lock.json"), "utf8").catch(() => undefined);
    return lockfile === undefined ? undefined : { dir: await realpath(dir), dependencies, lockfile };
  }

  /** One at a time for a server. A folder gets its name only when it is whole. */
  async install(serverId: string, request: InstallRequest): Promise<Installation> {
    await mkdir(join(this.#root, serverId), { recursive: true });
    const home = await realpath(join(this.#root, serverId));
    const scratch = await mkdtemp(join(home, "installing-"));
    try {
      const { dependencies, lockfile } = await this.#turns(() => this.#fill(scratch, request));
      const dir = join(home, keyOf(dependencies));
      await remove(dir);
      await rename(scratch, dir);
      // The folder of the dependencies as they were stays, since the draft may name them for a moment longer.
      const kept = [basename(dir), keyOf(request.dependencies)];
      for (const name of await readdir(home)) if (!kept.includes(name)) await remove(join(home, name));
      return { dir, dependencies, lockfile };
    } finally {
      await remove(scratch);
    }
  }

  forget(serverId: string): Promise<void> {
    return remove(join(this.#root, serverId));
  }

  close(): void {
    this.#closing.abort();
  }

  async #fill(
    dir: string,
    { dependencies, lockfile, add, onFetch }: InstallRequest,
  ): Promise<Omit<Installation, "dir">> {
    await writeFile(join(dir, "package.json"), JSON.stringify({ name: "server", private: true, dependencies }));
    if (lockfile) await writeFile(join(dir, "package-lock.json"), lockfile);
    // npm would turn a version that was typed into a range that begins there.
    const isExact = /@[=v ]*\d+\.\d+\.\d+([-+][\w.+-]+)?$/.test(add ?? "");
    const isPinned = !add && lockfile && pins(lockfile, dependencies);
    const args = isPinned ? ["ci", "--prefer-offline"] : ["install", ...(add ? [add] : []), `--save-exact=${isExact}`];
    await runNpm(args, dir, onFetch, this.#closing.signal);
    const written = await readFile(join(dir, "package-lock.json"), "utf8");
    const fault = await nativeFault(dir, JSON.parse(written));
    if (fault) throw new StudioError("cannot_install", fault);
    const saved = add ? JSON.parse(await readFile(join(dir, "package.json"), "utf8")).dependencies : dependencies;
    return { dependencies: saved, lockfile: written };
  }
}
