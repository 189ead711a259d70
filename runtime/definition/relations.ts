import { type Issue, isObject, type JsonObject, pointer } from "./json";
import { filePathFault } from "./names";
import { ITEM_LISTS } from "./types";

/** The objects in a list, with their pointers. Anything else in it is the shape check's to report. */
function entries(list: unknown, path: string): [JsonObject, string][] {
  if (!Array.isArray(list)) return [];
  return list.flatMap((entry, index): [JsonObject, string][] => (isObject(entry) ? [[entry, `${path}/${index}`]] : []));
}

function* duplicates(list: unknown, path: string, key: string): Generator<Issue> {
  const seen = new Map<string, string>();
  for (const [entry, at] of entries(list, path)) {
    const value = entry[key];
    if (typeof value !== "string") continue;
    const first = seen.get(value);
    if (first) yield { path: `${at}/${key}`, message: `The ${key} "${value}" is already used at ${first}.` };
    else seen.set(value, at);
  }
}

function* exactlyOne(list: unknown, path: string, a: string, b: string): Generator<Issue> {
  for (const [entry, at] of entries(list, path)) {
    if ((entry[a] === undefined) === (entry[b] === undefined)) {
      yield { path: at, message: `Give either "${a}" or "${b}".` };
    }
  }
}

/** Paths are compared as macOS and Windows compare them, so that an export unpacks whole there. */
export function* filePathIssues(paths: string[]): Generator<Issue> {
  const fold = (path: string): string => path.normalize().toLowerCase();
  const firstSpelling = new Map(paths.toReversed().map((path) => [fold(path), path]));
  for (const path of paths) {
    const at = pointer("files", path);
    const fault = filePathFault(path);
    if (fault) {
      yield { path: at, message: fault };
      continue;
    }
    const twin = firstSpelling.get(fold(path));
    if (twin !== path) yield { path: at, message: `This path and ${twin} are the same file on some systems.` };
    for (const slash of path.matchAll(/\//g)) {
      const file = firstSpelling.get(fold(path.slice(0, slash.index)));
      if (file) yield { path: at, message: `${file} is a file, so it cannot also be a folder.` };
    }
  }
}

/** Rules that relate two values. They accept any input, so one answer can list these faults beside wrong shapes. */
export function* relationIssues(input: JsonObject): Generator<Issue> {
  for (const list of [...ITEM_LISTS, "env"]) yield* duplicates(input[list], `/${list}`, "name");
  yield* duplicates(input.resources, "/resources", "uri");
  yield* duplicates(input.skills, "/skills", "folder");
  yield* duplicates(input.resources, "/resources", "uriTemplate");
  yield* exactlyOne(input.resources, "/resources", "uri", "uriTemplate");
  for (const [prompt, at] of entries(input.prompts, "/prompts")) {
    yield* duplicates(prompt.arguments, `${at}/arguments`, "name");
    if (isObject(prompt.handler)) {
      yield* exactlyOne(prompt.handler.messages, `${at}/handler/messages`, "text", "resource");
    }
  }
  for (const [variable, at] of entries(input.env, "/env")) {
    if ((variable.secret === true || variable.personal !== undefined) && variable.default !== undefined) {
      yield { path: `${at}/default`, message: "A secret has no default. Set its value in the server's settings." };
    }
  }
  if (isObject(input.files)) yield* filePathIssues(Object.keys(input.files));
}
