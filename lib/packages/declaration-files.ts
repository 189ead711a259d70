import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Installation } from "./installer";
import type { Lockfile } from "./rules";

const MOST_CHARACTERS = 24_000_000;

async function declarationsIn(dir: string, folder: string): Promise<[path: string, text: string][]> {
  // An optional package for another platform is in the lockfile and not on disk.
  const paths = (await readdir(join(dir, folder), { recursive: true }).catch(() => [])).filter(
    (path) => /(\.d\.[cm]?ts|(^|\/)package\.json)$/.test(path) && !path.includes("node_modules/"),
  );
  const files: [string, string][] = [];
  for (const path of paths) files.push([`${folder}/${path}`, await readFile(join(dir, folder, path), "utf8")]);
  return files;
}

/** What an editor needs to know the packages' types, by path. A package that has none, or too many, is declared as `any`. */
export async function declarationFiles({ dir, dependencies, lockfile }: Installation): Promise<Record<string, string>> {
  const direct = Object.keys(dependencies).map((name) => `node_modules/${name}`);
  const all = Object.keys((JSON.parse(lockfile) as Lockfile).packages);
  // Node's own types clash with the web's, which handlers are checked against.
  const folders = new Set(
    [...direct, ...all].filter((folder) => folder !== "" && !/\/(@types\/node|undici-types)$/.test(folder)),
  );
  const files = new Map<string, string>();
  const typed = new Set<string>();
  let characters = 0;
  for (const folder of folders) {
    const found = await declarationsIn(dir, folder);
    const size = found.reduce((sum, [, text]) => sum + text.length, 0);
    if (found.every(([path]) => path.endsWith(".json")) || characters + size > MOST_CHARACTERS) continue;
    characters += size;
    typed.add(folder.slice("node_modules/".length));
    for (const [path, text] of found) files.set(path, text);
  }
  const untyped = Object.keys(dependencies).filter(
    (name) => !typed.has(name) && !typed.has(`@types/${name.replace(/^@(.*)\//, "$1__")}`),
  );
  files.set("untyped.d.ts", untyped.map((name) => `declare module "${name}";\ndeclare module "${name}/*";\n`).join(""));
  return Object.fromEntries(files);
}
