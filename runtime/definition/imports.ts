const folderOf = (path: string): string[] => path.split("/").slice(0, -1);

/** The file that a relative import in `importer` leads to, if there is one. */
export function importedFile(
  importer: string,
  specifier: string,
  exists: (path: string) => boolean,
): string | undefined {
  const segments = folderOf(importer);
  for (const segment of specifier.split("/")) {
    if (segment === ".." && segments.pop() === undefined) return undefined;
    if (!/^\.{0,2}$/.test(segment)) segments.push(segment);
  }
  const [base, index] = [segments.join("/"), [...segments, "index"].join("/")];
  const candidates = [base, base.replace(/js$/, "ts"), `${base}.ts`, `${base}.js`, `${base}.json`];
  return [...candidates, `${index}.ts`, `${index}.js`, `${base}.tsx`, `${base}.jsx`].find(exists);
}

/** How `importer` would import `file`, with the kind of ending that the import `like` has. */
export function specifierFor(importer: string, file: string, like: string): string {
  const [from, to] = [folderOf(importer), file.split("/")];
  while (from.length > 0 && to.length > 1 && from[0] === to[0]) {
    from.shift();
    to.shift();
  }
  const path = ("../".repeat(from.length) || "./") + to.join("/");
  return path.replace(/\.ts$/, /\.[jt]s$/.exec(like)?.[0] ?? "");
}
