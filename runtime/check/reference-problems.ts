import { argumentSchema, listsItsFields, propertiesOf, requiredOf } from "../definition/arguments";
import { own, pointer } from "../definition/json";
import { listedInputs } from "../definition/listed-schemas";
import { originKeyOf } from "../definition/origin";
import type { Part } from "../definition/rows";
import type { Definition, Item, ItemList, Tool } from "../definition/types";
import { exportsNothing } from "../references/in-code";
import { referencesIn } from "../references/in-parts";
import type { Reference } from "../references/reference";
import { inputsRead } from "../references/uses";
import type { Problem } from "./problem";

const partOf = (item: Item): Part<ItemList> => ({ kind: "tools", body: item as Tool });

/** A template is told by its fixed start, since matching one means running a pattern that the author wrote. */
const mayServe = ({ resources = [] }: Definition, address: string): boolean =>
  resources.some(
    ({ uri, uriTemplate, disabled }) =>
      !disabled &&
      (uriTemplate === undefined ? sameUri(uri, address) : address.startsWith(uriTemplate.split("{")[0] ?? "")),
  );

const sameUri = (a = "", b = ""): boolean =>
  a === b || (URL.canParse(a) && URL.canParse(b) && new URL(a).href === new URL(b).href);

/** Whether the fields that `within` leads to may include this name. Below the top, only a list of them all can rule it out. */
function mayHave(item: Item | undefined, { name, within = [] }: Reference): boolean {
  const schema = within.reduce<unknown>((outer, key) => own(propertiesOf(outer), key), item && argumentSchema(item));
  return own(propertiesOf(schema), name) !== undefined || (within.length > 0 && !listsItsFields(schema));
}

/** What to say of a reference, if it names nothing. */
function absence(reference: Reference, definition: Definition, item: Item | undefined): string | undefined {
  const { kind, name, written, path, isKey, ofTool } = reference;
  const toolNamed = (wanted: string): Tool | undefined =>
    definition.tools?.find((tool) => !tool.disabled && (tool.name === wanted || tool.aliases?.includes(wanted)));
  if (kind === "tool" && !toolNamed(name)) return `This server has no tool ${written}, or it is switched off.`;
  if (ofTool !== undefined) {
    const tool = toolNamed(ofTool);
    const isInput = !tool || !listsItsInputs(tool) || own(propertiesOf(listedInputs(tool)), name) !== undefined;
    return isInput ? undefined : `${ofTool} takes no input ${name}.`;
  }
  if (kind === "input" && !mayHave(item, reference)) {
    if (path[0] === "fixed") return `${name} is fixed, and is not one of the inputs.`;
    if (isKey) return `There are suggestions for "${name}", which is not one of the arguments.`;
    return `${written} is not one of the inputs${written.startsWith(":") ? ", so it is NULL" : ""}.`;
  }
  if (kind === "variable" && !definition.env?.some((variable) => variable.name === name))
    return written ? `${written} is not one of this server's variables.` : "Connect a database.";
  if (kind === "api" && !own(definition.apis, name)) return `This server has no API named "${name}".`;
  if (kind === "file" && own(definition.files, name) === undefined)
    return `The ${path[0] === "handler" ? "handler's " : ""}file ${name} does not exist.`;
  if (kind === "resource" && !mayServe(definition, name)) return `This server has no resource at "${name}".`;
  return undefined;
}

/** A handler cannot run at all without these. Any other reference that names nothing only makes a call go wrong. */
const isEssential = ({ kind, span, isKey }: Reference): boolean => !span && !isKey && kind !== "resource";

function dangling(references: Reference[], definition: Definition, item: Item | undefined): [Problem, Reference][] {
  const found = references.flatMap((reference): [string, [Problem, Reference]][] => {
    const [path, message] = [pointer(...reference.path), !reference.lenient && absence(reference, definition, item)];
    if (!message) return [];
    const problem: Problem = isEssential(reference)
      ? { severity: "error", path, message }
      : { severity: "warning", path, message, dangling: true };
    return [[path + message, [problem, reference]]];
  });
  return [...new Map(found.toReversed()).values()].toReversed();
}

/** The item's own references that name nothing. Paths are within the item. */
export const referenceProblems = (item: Item, definition: Definition): Problem[] =>
  dangling(referencesIn(partOf(item)), definition, item).map(([problem]) => problem);

export const apiReferenceProblems = (definition: Definition): Problem[] =>
  dangling(referencesIn({ kind: "head", body: definition }), definition, undefined).map(([problem, { path }]) => ({
    ...problem,
    message: `API ${path[1]}: ${problem.message}`,
  }));

/** Only a schema that lists all its inputs can show that code reads one which is not there. */
function listsItsInputs(item: Item): boolean {
  if (!["inputSchema", "arguments", "uri", "uriTemplate"].some((field) => field in item)) return false;
  return listsItsFields({ properties: {}, ...argumentSchema(item) });
}

/** What a file names that is not there. `handled` are the served items whose handler it is. */
export function codeProblems(file: Part<"files">, handled: Item[], definition: Definition): Problem[] {
  const { path, source } = file.body;
  const at = (problem: Problem, offset: number): Problem => {
    const lines = source.slice(0, offset).split("\n");
    const location = { file: path, line: lines.length, column: (lines.at(-1) as string).length + 1 };
    return {
      ...problem,
      path: pointer("files", path),
      message: `${path}:${location.line}: ${problem.message}`,
      location,
    };
  };
  if (handled.length > 0 && exportsNothing(source)) {
    const message = "This code exports nothing. A handler's file needs: export default (args, ctx) => …";
    return [at({ severity: "warning", path, message }, 0)];
  }
  // Code that several items share may read an input that only one of them has.
  const isInput = (reference: Reference): boolean =>
    handled.length === 0 || handled.some((item) => !listsItsInputs(item) || mayHave(item, reference));
  const references = referencesIn(file).filter(
    (reference) => reference.kind !== "input" || reference.ofTool || !isInput(reference),
  );
  return dangling(references, definition, handled[0]).map(([problem, { span }]) => at(problem, span?.[0] ?? 0));
}

/** Inputs that the model is asked for and that change nothing. Paths are within the tool. */
export function unusedInputs(tool: Tool, file: Part<"files"> | undefined): Problem[] {
  const { handler, inputSchema } = tool;
  const read = inputsRead(partOf(tool), file);
  // Code that reads no input at all is still being written, unless it was converted from an imported request.
  const isUnwritten = handler.type === "code" && (!file || (read.size === 0 && !originKeyOf(tool)));
  if (handler.type === "text" || handler.type === "mcp" || isUnwritten || read.has("")) return [];
  return Object.keys(propertiesOf(inputSchema))
    .filter((name) => !read.has(name) && own(tool.fixed, name) === undefined)
    .map((name) => {
      const path = pointer("inputSchema", "properties", name);
      const required = requiredOf(inputSchema).filter((each) => each !== name);
      const changes = [{ path }, { path: "/inputSchema/required", value: required.length > 0 ? required : undefined }];
      const message = `The input ${name} is not used, so what the model sends for it changes nothing.`;
      return { severity: "warning", path, message, fix: { label: `Remove the input ${name}`, changes } };
    });
}
