import { expect, test } from "vitest";
import { fixEdits } from "@/components/problems/apply-fix";
import { analyse } from "@/runtime/check/analyse";
import { schemaFault } from "@/runtime/definition/schema-check";

const handler = { type: "text", text: "" };
const input = (a, more) => ({ inputSchema: { type: "object", properties: { a }, ...more } });
const problemsOf = async (fields, server) =>
  (await analyse({ format: 1, name: "desk", tools: [{ name: "t", handler, ...fields }], ...server })).problems;
const DRAFT_7 = "http://json-schema.org/draft-07/schema#";

test.each([
  [
    /^Claude refuses the input name "a b"/,
    { inputSchema: { type: "object", properties: { "a b": { type: "string" } } } },
  ],
  [/^Claude refuses "oneOf"/, input({ type: "string" }, { oneOf: [{ required: ["a"] }] })],
  [/builds of Claude/, { outputSchema: { $schema: DRAFT_7, items: [{}] } }],
  [/^Claude Code cuts a description/, { description: "é".repeat(1_025) }],
  [/^Claude Code cuts instructions/, {}, { instructions: "x".repeat(2_049) }],
  [/Claude Code sends its value as text/, input({})],
  [/^OpenAI's strict mode wants every input/, input({ type: "string" }, { additionalProperties: false })],
  [
    /^OpenAI's strict mode.*in "a" too/,
    input({ type: "object", properties: {} }, { additionalProperties: false, required: ["a"] }),
  ],
  [/^Cursor takes about 60/, { name: "x".repeat(57) }],
  [/^The Gemini API refuses most formats/, input({ type: "string", format: "email" })],
  [/^The Gemini API refuses a choice of numbers/, input({ type: "integer", enum: [1, 5] })],
  [/^The Gemini API refuses "exclusiveMinimum"/, input({ type: "number", exclusiveMinimum: 0 })],
])("%s, with no safe rewrite", async (message, fields, server) => {
  expect(await problemsOf(fields, server)).toEqual([
    { severity: "warning", path: expect.any(String), message: expect.stringMatching(message) },
  ]);
});

test("a long name is reported for each host", async () => {
  expect((await problemsOf({ name: "x".repeat(65) })).map(({ message }) => message.split(" ")[0])).toEqual([
    "OpenAI",
    "Gemini",
    "Cursor",
  ]);
});

test.each([
  ["OpenAI", { name: "a.b" }],
  ["Claude", { outputSchema: { $schema: DRAFT_7, type: "object" } }],
  ["Claude Code", input({ enum: ["x", "y"] })],
  ["VS Code", input({ anyOf: [{ type: "null" }, { type: "array" }] })],
  ["Gemini", input({ type: "string", const: "x" })],
  ["Gemini", input({ type: "integer", exclusiveMinimum: 0.5 })],
  ["Gemini", input({ type: "number", enum: [2, 1, 3] })],
])("%s: the rewrite of %j ends the problem and accepts the same values", async (host, fields) => {
  const [problem, ...others] = await problemsOf(fields);
  expect([problem.message, others]).toEqual([expect.stringContaining(host), []]);
  const row = { id: "1", kind: "tools", body: { name: "t", handler, ...fields } };
  const fixed = JSON.parse(JSON.stringify(fixEdits([row], row, JSON.parse(JSON.stringify(problem.fix)))[0].body));
  expect(await problemsOf(fixed)).toEqual([]);
  const accepted = ({ inputSchema = {} }) =>
    [0, 1, 1.5, 3, 4, "x", "z", null, [1]].filter((a) => !schemaFault(inputSchema, { a }));
  expect(accepted(fixed)).toEqual(accepted(fields));
});

test("a server of too many tools is offered search, which settles it", async () => {
  const tools = Array.from({ length: 129 }, (_, n) => ({ name: `t${n}`, handler }));
  expect(await problemsOf({}, { tools })).toMatchObject([
    {
      message: expect.stringMatching(/^VS Code and Copilot take 128/),
      fix: { changes: [{ path: "/toolSearch", value: true }] },
    },
  ]);
  expect(await problemsOf({}, { tools, toolSearch: true })).toEqual([]);
});
