import { shapeIssues } from "../definition/field-shapes";
import { findTooDeep, type Issue, isObject, type JsonObject, pointer } from "../definition/json";
import { limits } from "../definition/limits";
import { relationIssues } from "../definition/relations";
import { type Definition, FORMAT, ITEM_LISTS } from "../definition/types";
import { definitionShape } from "./shape";

export type Validation = { ok: true; definition: Definition } | { ok: false; issues: Issue[] };

const MOST_ISSUES = 200;

/** Faults that make the rest not worth reading. They are cheap to find, so oversized input is refused quickly. */
function grossIssue(input: JsonObject): Issue | undefined {
  if (typeof input.format === "number" && input.format > FORMAT) {
    return { path: "/format", message: `Format ${input.format} was made by a newer Mortise. Upgrade to open it.` };
  }
  if (input.format === undefined && (input.mcpServers ?? input.servers) !== undefined)
    return {
      path: "",
      message: "This is a host's configuration. Paste it under New server, or +, at From an MCP server.",
    };
  const length = (list: unknown): number => (Array.isArray(list) ? list.length : 0);
  const items = ITEM_LISTS.reduce((sum, list) => sum + length(input[list]), 0);
  if (items > limits.items) {
    return { path: "", message: `A server can have 2,000 tools, resources and prompts in all. This one has ${items}.` };
  }
  for (const list of ["tests", "env"]) {
    if (length(input[list]) > limits.items) return { path: `/${list}`, message: "The limit is 2,000 entries." };
  }
  if (isObject(input.files) && Object.keys(input.files).length > limits.files) {
    return { path: "/files", message: "A server can have 5,000 files at most." };
  }
  const deep = findTooDeep(input, limits.jsonDepth);
  return deep && { path: pointer(...deep), message: `JSON can be nested ${limits.jsonDepth} levels deep at most.` };
}

/** Yields between the long steps of a validation, so that a caller can let other work go on. */
export function* validationSteps(input: unknown): Generator<void, Validation> {
  if (!isObject(input)) return { ok: false, issues: [{ path: "", message: "A definition is a JSON object." }] };
  const gross = grossIssue(input);
  if (gross) return { ok: false, issues: [gross] };
  yield;
  const shape = shapeIssues(definitionShape, input);
  yield;
  const issues = [...shape, ...relationIssues(input)];
  if (issues.length > 0) return { ok: false, issues: issues.slice(0, MOST_ISSUES) };
  return { ok: true, definition: input as unknown as Definition };
}

/**
 * Decides whether a definition may be saved. On success it returns the input itself, so key order is kept.
 * Broken code, schemas and templates pass: they are problems, which block only publishing.
 */
export function validateDefinition(input: unknown): Validation {
  const steps = validationSteps(input);
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}
