import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { Message } from "esbuild";
import type { BuildError } from "./interface";
import { isReadable, NOT_ITS_OWN } from "./packages";
import { HANDLER, SOURCE, type Sources } from "./sources";

/** Returns the module to replace, and the error as the author should read it. */
export function locate(
  { text, location, detail }: Message,
  { installed }: Sources,
): [module: string, error: BuildError] | undefined {
  if (typeof installed === "object" && location?.file.startsWith("node_modules/")) {
    const { file, line, column } = location;
    // esbuild's own words may say what lies outside, or quote a file there that a link led it to.
    if (!isReadable(installed, realpathSync(join(installed.dir, file)))) return undefined;
    const message = text.startsWith("Could not resolve") ? NOT_ITS_OWN : text;
    return [`file:${join(installed.dir, file)}`, { file, line, column: column + 1, message }];
  }
  const [, namespace, file] = /^(\w+):(.*?)(?: with \{.*\})?$/s.exec(location?.file ?? "") ?? [];
  if (!location || file === undefined || (namespace !== SOURCE && namespace !== HANDLER)) return undefined;
  if (namespace === HANDLER) {
    const message = text.startsWith("No matching export")
      ? "A handler's file needs a default export: export default (args, ctx) => …"
      : text;
    return [`${HANDLER}:${file}`, { file, line: 1, column: 1, message }];
  }
  const message = /^Could not resolve (import|require)\(/.test(text)
    ? "An import needs a fixed path. One that is put together at run time cannot be bundled."
    : text.replaceAll(`"${SOURCE}:`, '"');
  // esbuild counts columns in bytes.
  const column = Buffer.from(location.lineText).subarray(0, location.column).toString().length + 1;
  return [
    `${SOURCE}:${file}`,
    { file, line: location.line, column, message, ...(typeof detail === "string" && { missingPackage: detail }) },
  ];
}
