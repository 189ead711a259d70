import { isDeepStrictEqual } from "node:util";
import { argumentSchema, propertiesOf } from "../definition/arguments";
import { parseKeepingDigits } from "../definition/exact-json";
import { findTooDeep, type JsonObject, own } from "../definition/json";
import { limits } from "../definition/limits";
import { CURSOR, checkedInputs, pagingOf, withheldInputs } from "../definition/listed-schemas";
import { fillDefaults, schemaFault } from "../definition/schema-check";
import type { TemplateScope } from "../definition/template";
import type { JsonSchema, Tool } from "../definition/types";
import { fill } from "../handlers/http/values";
import { kindOf } from "../handlers/kinds";
import type { Cursors } from "./cursors";
import { CallFailure } from "./failure";
import { argumentFault } from "./long-integers";

export interface ToolArguments {
  /** What the handler gets. It is a copy, since the handler may change it and then be started again. */
  args: JsonObject;
  /** What the caller chose, which a cursor carries on to the next page. */
  chosen: JsonObject;
  position?: unknown;
}

const rules = new WeakMap<Tool, { schema: JsonSchema | undefined; withheld: string[] }>();

function rulesOf(tool: Tool): NonNullable<ReturnType<typeof rules.get>> {
  const found = rules.get(tool) ?? { schema: tool.inputSchema && checkedInputs(tool), withheld: withheldInputs(tool) };
  rules.set(tool, found);
  return found;
}

const isScalar = (value: unknown): boolean => Object(value) !== value;

function withDefaults({ inputSchema }: Tool, given: JsonObject): JsonObject {
  // Most arguments are flat, and structuredClone is among the slowest steps of a call.
  const args = Object.values(given).every(isScalar) ? { ...given } : structuredClone(given);
  if (inputSchema) fillDefaults(inputSchema, args);
  return args;
}

/** A variable holds text, so for an input of another type it is read as JSON. */
function fixedValue(tool: Tool, name: string, scope: TemplateScope): unknown {
  const given = own(tool.fixed, name);
  // Sending less could widen the request, as when the input is a filter.
  for (const [placeholder, variable = ""] of JSON.stringify(given).matchAll(/(?<!\\)\{\{[\s&{]*env\.(\w+)\s*\}+/g)) {
    if (!own(scope.env, variable))
      throw new CallFailure("error", `The input ${name} is fixed to ${placeholder}, which has no value.`);
  }
  const value = fill(given, scope);
  const { type = "string" } = Object(own(propertiesOf(argumentSchema(tool)), name));
  if (typeof value !== "string" || [type].flat().includes("string")) return value;
  try {
    const read = parseKeepingDigits(value);
    if (!argumentFault({ properties: { read: { type } } }, { read })) return read;
  } catch {
    // It is not JSON, which is refused as any other type is.
  }
  throw new CallFailure("error", `The input ${name} is fixed to a value that is not of the type ${type}.`);
}

/** Models often send the cursor alone, so it remembers the other arguments. Any that are sent again must be the same. */
function resumed(tool: Tool, given: JsonObject, cursors: Cursors): Omit<ToolArguments, "args"> {
  const { [CURSOR]: cursor, ...others } = given;
  if (cursor === undefined || cursor === null || cursor === "") return { chosen: others };
  const [chosen, position] = cursors.open<[JsonObject, unknown]>(tool.name, cursor);
  const [before, now] = [chosen, { ...chosen, ...others }].map((each) => withDefaults(tool, each)) as [
    JsonObject,
    JsonObject,
  ];
  const changed = Object.keys(others).find((name) => !isDeepStrictEqual(own(before, name), own(now, name)));
  if (changed === undefined) return { chosen, position };
  throw new CallFailure(
    "invalid_arguments",
    `This cursor is from a call with another "${changed}". Send the same arguments, or leave the cursor out to start again.`,
  );
}

/** Checks what a caller sent, and adds the defaults and the fixed values. */
export function readArguments(
  tool: Tool,
  name: string,
  given: JsonObject,
  scope: TemplateScope,
  cursors: Cursors,
): ToolArguments {
  const refuse = (fault: string): CallFailure =>
    new CallFailure("invalid_arguments", `Invalid arguments for ${name}. ${fault}`);
  if (findTooDeep(given, limits.jsonDepth)) throw refuse(`They are nested more than ${limits.jsonDepth} levels deep.`);
  const { schema, withheld } = rulesOf(tool);
  const isPaged = pagingOf(tool) !== undefined;
  const isOffered = ([key]: [string, unknown]): boolean => !withheld.includes(key) || (isPaged && key === CURSOR);
  const offered = withheld.length === 0 ? given : Object.fromEntries(Object.entries(given).filter(isOffered));
  const { chosen, position } = isPaged ? resumed(tool, offered, cursors) : { chosen: offered, position: undefined };
  const fault = schema && (kindOf(tool.handler).hasLongIntegers ? argumentFault : schemaFault)(schema, chosen);
  if (fault) throw refuse(fault);
  const args = withDefaults(tool, chosen);
  if (!tool.fixed) return { args, chosen, position };
  const fixed = Object.keys(tool.fixed).map((key) => [key, fixedValue(tool, key, scope)]);
  return { args: { ...args, ...Object.fromEntries(fixed) }, chosen, position };
}
