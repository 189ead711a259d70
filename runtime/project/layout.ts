import { Buffer } from "node:buffer";
import { validateDefinition } from "../check/validate";
import { isObject, type JsonObject } from "../definition/json";
import { BINARY_ENDING } from "../definition/skill-files";
import { decodeText, InputError, jsonFile, parseJson } from "../definition/text";
import { type Definition, LOCKFILE_KEY } from "../definition/types";
import { portableLockfile } from "./lockfile";
import { joinItems, REVIEW_LAYOUT, RUNTIME_PACKAGE, splitItems } from "./review-layout";

// A definition as a folder: its files are under src/, its dependencies in package.json, and the rest in mortise.json.

export const MANIFEST = "mortise.json";
export const SOURCES = "src/";
export const LOCKFILE = "package-lock.json";
/** The generated types, and the path from them to what they build on. */
export const TYPES = "mortise.d.ts";
export const authoringPath = (isForReview: boolean): string =>
  `${isForReview ? RUNTIME_PACKAGE : "."}/runtime/definition/authoring`;

/** Left by operating systems and tools. No definition has a file with such a name. */
export function isLitter(path: string): boolean {
  return /(^|\/)(node_modules|__MACOSX|\.git|\.DS_Store|\._[^/]*)(\/|$)/i.test(path);
}

/** Files that git is usually told to ignore. One would carry its secrets into every export. */
export const isPrivate = (path: string): boolean => /(^|\/)\.env(\.[^/]*)?$|(~|\.sw[op])$/.test(path);

/** An empty stand-in stays only where reading back would otherwise lose the key or move it. */
export function manifestText(definition: Definition): string {
  const manifest = { ...definition };
  if (manifest.dependencies) manifest.dependencies = {};
  if (manifest.files) manifest.files = {};
  if (Object.keys(manifest).at(-1) === "files" && Object.keys(definition.files ?? {}).length > 0) delete manifest.files;
  return jsonFile(manifest);
}

/** The files that hold all of a definition but its sources and its dependencies. */
export function definitionFiles(definition: Definition, isForReview: boolean): Record<string, string> {
  if (!isForReview) return { [MANIFEST]: manifestText(definition) };
  const { head, files } = splitItems(definition);
  return { [MANIFEST]: manifestText(head), ...files };
}

/** A mortise.json that cannot be read is reported by whoever reads the project. */
export function hasReviewLayout(folder: ReadonlyMap<string, Uint8Array>): boolean {
  try {
    return readObject(folder.get(MANIFEST) as Uint8Array, MANIFEST).layout === REVIEW_LAYOUT;
  } catch {
    return false;
  }
}

/**
 * The fields of package.json that are part of the definition. Reading undoes what Windows and macOS do to files: CRLF,
 * a byte-order mark, decomposed names. It also leaves out .env files and backups. `verbatim`
 * lists the files that their author really wrote that way.
 */
export function packageFields({ dependencies, files = {} }: Definition): JsonObject {
  const verbatim = Object.keys(files).filter(
    (path) => isPrivate(path) || path !== path.normalize() || /^\uFEFF|\r\n/.test(files[path] as string),
  );
  return { dependencies, mortise: verbatim.length > 0 ? { verbatim } : undefined };
}

export interface ReadProject {
  definition: Definition;
  warnings: string[];
  /** The versions that its packages are pinned to. */
  lockfile?: JsonObject;
}

function readObject(bytes: Uint8Array, name: string): JsonObject {
  const value = parseJson(bytes, name);
  if (!isObject(value)) throw new InputError(`${name} must hold a JSON object.`);
  return value;
}

/** A project still opens without its pins, as after a merge that left its marks in the file. */
function readLockfile(folder: ReadonlyMap<string, Uint8Array>, warnings: string[]): unknown {
  const bytes = folder.get(LOCKFILE);
  try {
    return bytes && parseJson(bytes, LOCKFILE);
  } catch (error) {
    warnings.push(`${(error as Error).message.replace(/\.?$/, ".")} Its versions were left out.`);
    return undefined;
  }
}

function readSources(
  folder: ReadonlyMap<string, Uint8Array>,
  verbatim: unknown[],
  skills: unknown,
  warnings: string[],
): [string, string][] {
  return [...folder].flatMap(([name, bytes]): [string, string][] => {
    if (!name.startsWith(SOURCES) || isLitter(name)) return [];
    const path = name.slice(SOURCES.length);
    if (isPrivate(path) && !verbatim.includes(path)) {
      warnings.push(`${name} looks private, and was left out.`);
      return [];
    }
    const isInSkill = Array.isArray(skills) && skills.some((skill) => path.startsWith(`${skill?.folder}/`));
    try {
      // Windows' own scripts need their line ends.
      if (verbatim.includes(path) || (isInSkill && /\.(bat|cmd)$/i.test(path)))
        return [[path, decodeText(bytes, name, true)]];
      return [[path.normalize(), decodeText(bytes, name).replaceAll("\r\n", "\n")]];
    } catch (error) {
      if (isInSkill) return [[path.normalize() + BINARY_ENDING, Buffer.from(bytes).toString("base64")]];
      if (/\.([cm]?[jt]s|json)$/.test(path)) throw error;
      warnings.push(`${name} is not UTF-8 text, and was left out.`);
      return [];
    }
  });
}

/** Reads a definition from a folder's files, by their paths. Throws an InputError if it cannot be saved. */
export function readProject(folder: ReadonlyMap<string, Uint8Array>): ReadProject {
  const [manifestBytes, packageBytes] = [folder.get(MANIFEST), folder.get("package.json")];
  if (!manifestBytes) throw new InputError(`There is no ${MANIFEST} here.`);
  const { [LOCKFILE_KEY]: embedded, ...input } = readObject(manifestBytes, MANIFEST);
  const { dependencies, mortise } = packageBytes ? readObject(packageBytes, "package.json") : ({} as JsonObject);
  const isForReview = input.layout === REVIEW_LAYOUT;
  if (isForReview) delete input.layout;
  const sources = isForReview ? joinItems(input, folder) : new Map<string, string>();
  const warnings: string[] = [];
  const verbatim = isObject(mortise) && Array.isArray(mortise.verbatim) ? mortise.verbatim : [];
  const additions = {
    dependencies: isObject(dependencies) ? Object.entries(dependencies) : [],
    files: readSources(folder, verbatim, input.skills, warnings),
  };
  for (const [key, entries] of Object.entries(additions)) {
    const written = input[key] ?? {};
    // A value of the wrong shape stays, for the validation to report.
    if (entries.length > 0 && isObject(written))
      input[key] = Object.fromEntries([...Object.entries(written), ...entries]);
  }
  const validation = validateDefinition(input);
  const inItsFile = (path: string): string =>
    path.replace(/^\/\w+\/\d+/, (item) => (sources.has(item) ? `${sources.get(item)}#` : item)).replace(/#$/, "");
  if (!validation.ok)
    throw new InputError(validation.issues.map((issue) => ({ ...issue, path: inItsFile(issue.path) })));
  return {
    definition: validation.definition,
    warnings,
    lockfile: portableLockfile(readLockfile(folder, warnings) ?? embedded),
  };
}
