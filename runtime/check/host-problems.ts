import { Buffer } from "node:buffer";
import { propertiesOf } from "../definition/arguments";
import { type JsonObject, pointer, pointerSegments } from "../definition/json";
import { type Definition, isListed, type JsonSchema, type Tool } from "../definition/types";
import { searchTools, staysListed } from "../search/search-tools";
import { SCHEMA_RULES, strictRule } from "./host-schema-rules";
import type { Problem } from "./problem";
import { fieldAt, subschemas } from "./schema-faults";

// What MCP hosts refuse, from their docs and bug reports. Each is a warning, since the protocol allows all of it.

const CLAUDE_CODE_TEXT_BYTES = 2_048;
const VS_CODE_TOOLS = 128;

const warning = (path: string, message: string, fix?: Problem["fix"]): Problem => ({
  severity: "warning",
  path,
  message,
  ...(fix && { fix }),
});

/** These mean something else, or nothing, in 2020-12. Beside a $ref, draft-07 ignores every other keyword. */
const needsDraft7 = (schema: JsonObject): boolean =>
  Array.isArray(schema.items) || "dependencies" in schema || ("$ref" in schema && Object.keys(schema).length > 1);

function* nameProblems({ name }: Tool, { name: server, tools = [] }: Definition): Generator<Problem> {
  if (name.includes(".")) {
    const value = name.replaceAll(".", "_");
    const fix = tools.some((tool) => tool.name === value)
      ? undefined
      : { label: `Rename it ${value}`, changes: [{ path: "/name", value }] };
    yield warning("/name", "OpenAI refuses a tool's name with a dot in it.", fix);
  }
  if (name.length > 64) yield warning("/name", "OpenAI refuses a tool's name of over 64 characters.");
  if (name.length > 63) yield warning("/name", "Gemini CLI shortens a tool's name of over 63 characters.");
  if (server.length + name.length > 60)
    yield warning("/name", "Cursor takes about 60 characters for the server's name and the tool's together.");
}

function* inputProblems(root: JsonSchema): Generator<Problem> {
  const combined = ["anyOf", "oneOf", "allOf"].find((keyword) => keyword in root);
  if (combined)
    yield warning(`/inputSchema/${combined}`, `Claude refuses "${combined}" at the root of an input schema.`);
  const rules = root.additionalProperties === false ? [...SCHEMA_RULES, strictRule] : SCHEMA_RULES;
  for (const [schema, path] of subschemas(root, "/inputSchema")) {
    for (const key of Object.keys(propertiesOf(schema)).filter((each) => !/^[\w.-]{1,64}$/.test(each)))
      yield warning(
        path + pointer("properties", key),
        `Claude refuses the input name "${key}". Use up to 64 letters, digits, _, - and dots.`,
      );
    const [field, isProperty] = [fieldAt(path), pointerSegments(path).at(-2) === "properties"];
    for (const rule of rules) {
      const found = rule(schema, field, isProperty);
      if (!found) continue;
      const changes = Object.entries(found.fix?.keywords ?? {}).map(([keyword, value]) => ({
        path: path + pointer(keyword),
        value,
      }));
      yield warning(path, found.message, found.fix && { label: found.fix.label, changes });
    }
  }
}

/** Paths are within the tool. */
export function* toolHostProblems(tool: Tool, definition: Definition): Generator<Problem> {
  if (tool.hidden) return;
  const { description = "", inputSchema, outputSchema } = tool;
  yield* nameProblems(tool, definition);
  if (Buffer.byteLength(description) > CLAUDE_CODE_TEXT_BYTES)
    yield warning("/description", "Claude Code cuts a description at 2 KB.");
  if (inputSchema) yield* inputProblems(inputSchema);
  if (outputSchema && /draft-0[67]/.test(String(outputSchema.$schema))) {
    const path = "/outputSchema/$schema";
    const isSame = ![...subschemas(outputSchema, "")].some(([schema]) => needsDraft7(schema));
    yield warning(
      path,
      "Some builds of Claude block a tool whose output schema names draft-07.",
      isSame ? { label: "Remove $schema", changes: [{ path }] } : undefined,
    );
  }
}

export function* serverHostProblems(definition: Definition): Generator<Problem> {
  const { instructions = "", tools = [], toolSearch } = definition;
  if (Buffer.byteLength(instructions) > CLAUDE_CODE_TEXT_BYTES)
    yield warning("/instructions", "Claude Code cuts instructions at 2 KB.");
  const { length } = [...tools, ...searchTools(definition)].filter(
    (tool) => isListed(tool) && staysListed(tool, definition),
  );
  if (length > VS_CODE_TOOLS)
    yield warning(
      "/tools",
      `VS Code and Copilot take ${VS_CODE_TOOLS} tools at most, and this server has ${length}. Switch some off.`,
      toolSearch ? undefined : { label: "Let clients search them", changes: [{ path: "/toolSearch", value: true }] },
    );
}
