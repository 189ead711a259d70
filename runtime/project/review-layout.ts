import { isObject, type JsonObject, own } from "../definition/json";
import { originKeyOf } from "../definition/origin";
import { InputError, jsonFile, parseJson } from "../definition/text";
import type { Definition } from "../definition/types";

// The second layout, which is made for review. Each item, test and eval is a file, and mortise.json holds the rest.

/** The value of `layout` in such a folder's mortise.json. */
export const REVIEW_LAYOUT = 2;
export const LIST_FOLDERS = ["tools", "resources", "prompts", "tests", "evals"] as const;
/** What no reviewer needs to read. */
export const BOOKKEEPING = ".mortise/";
export const [ORDER_FILE, IMPORTS_FILE] = [`${BOOKKEEPING}order.json`, `${BOOKKEEPING}imports.json`];
export const RUNTIME_PACKAGE = "mortise-runtime";

export const isItemFile = (path: string): boolean =>
  /^(tools|resources|prompts|tests|evals)\/[^./][^/]*\.json$/i.test(path);

/** A name that every file system takes, and that differs from the others by more than case. */
function freeStem(name: unknown, taken: Set<string>): string {
  const plain = String(name)
    .normalize()
    .replace(/[^\p{L}\p{N}_-]+/gu, "_")
    .replace(/^(con|prn|aux|nul|com\d|lpt\d|)$/i, "$1_");
  const base = [...plain].slice(0, 60).join("");
  let stem = base;
  for (let number = 2; taken.has(stem.toLowerCase()); number++) stem = `${base}-${number}`;
  taken.add(stem.toLowerCase());
  return stem;
}

/** Takes the lists out of a definition. `head` is what is left, for mortise.json. */
export function splitItems(definition: Definition): { head: Definition; files: Record<string, string> } {
  const head = { layout: REVIEW_LAYOUT, ...definition };
  const [files, imports]: [Record<string, string>, JsonObject] = [{}, {}];
  for (const list of LIST_FOLDERS) {
    const [items, taken] = [(definition[list] ?? []) as JsonObject[], new Set<string>()];
    if (items.length > 0) delete head[list];
    for (const item of items) {
      const key = `${list}/${freeStem(list === "evals" ? item.prompt : item.name, taken)}`;
      // In an imported item's file, the record of its origin is only a key of IMPORTS_FILE.
      const origin = originKeyOf(item);
      if (origin) imports[key] = item[origin];
      files[`${key}.json`] = jsonFile(origin ? { ...item, [origin]: key } : item);
    }
  }
  const bookkeeping = { [ORDER_FILE]: jsonFile(Object.keys(files)), [IMPORTS_FILE]: jsonFile(imports) };
  return { head, files: { ...files, ...bookkeeping } };
}

/** The paths of a folder's items, in their order. One that the order does not name, such as a new one, comes last. */
export function itemPaths(folder: ReadonlyMap<string, Uint8Array>): string[] {
  const bytes = folder.get(ORDER_FILE);
  const order = bytes ? parseJson(bytes, ORDER_FILE) : [];
  if (!Array.isArray(order)) throw new InputError(`${ORDER_FILE} must hold a list of paths.`);
  const places = new Map(order.map((path, index) => [path, index]));
  const placeOf = (path: string): number => places.get(path.normalize()) ?? order.length;
  return [...folder.keys()]
    .filter(isItemFile)
    .sort()
    .sort((a, b) => placeOf(a) - placeOf(b));
}

/** Puts the items back into `head`. The result has, by the JSON pointer of each, the file that it came from. */
export function joinItems(head: JsonObject, folder: ReadonlyMap<string, Uint8Array>): Map<string, string> {
  const bytes = folder.get(IMPORTS_FILE);
  const imports = Object(bytes && parseJson(bytes, IMPORTS_FILE));
  const sources = new Map<string, string>();
  for (const path of itemPaths(folder)) {
    const [list, item] = [
      path.slice(0, path.indexOf("/")).toLowerCase(),
      parseJson(folder.get(path) as Uint8Array, path),
    ];
    if (!isObject(item)) throw new InputError(`${path} must hold a JSON object.`);
    const origin = originKeyOf(item);
    if (origin && typeof item[origin] === "string") item[origin] = own(imports, item[origin]);
    if (origin && item[origin] === undefined) delete item[origin];
    head[list] ??= [];
    // A value of the wrong shape stays, for the validation to report.
    if (Array.isArray(head[list])) sources.set(`/${list}/${head[list].push(item) - 1}`, path);
  }
  return sources;
}
