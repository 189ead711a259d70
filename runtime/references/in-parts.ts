import { isObject } from "../definition/json";
import type { Part } from "../definition/rows";
import { type Api, completionsOf, givenOAuth, type Item, type Tool } from "../definition/types";
import { kindOf } from "../handlers/kinds";
import { mentionsInCode } from "./in-code";
import { mentionsInSql, mentionsInTemplate } from "./in-templates";
import type { Mention, Reference, ReferenceKind } from "./reference";

export type PlacedText = [text: string, path: string[]];

function* stringsIn(value: unknown, path: string[]): Generator<PlacedText> {
  if (typeof value === "string") yield [value, path];
  if (!isObject(value) && !Array.isArray(value)) return;
  for (const [key, member] of Object.entries(value)) yield* stringsIn(member, [...path, key]);
}

/** Every text of an item that is rendered as a template. */
export function templatesOf(item: Item): PlacedText[] {
  const { handler, confirm, fixed } = item as Item & Pick<Tool, "confirm" | "fixed">;
  return [...stringsIn({ confirm, fixed, handler: kindOf(handler).templates?.(handler) }, [])];
}

export const apiTemplates = (name: string, { baseUrl, headers, auth }: Api): PlacedText[] => [
  ...stringsIn({ baseUrl, headers, auth }, ["apis", name]),
];

const placed = (mentions: Iterable<Mention>, path: string[]): Reference[] =>
  Array.from(mentions, (mention) => ({ ...mention, path }));

const inTemplates = (texts: PlacedText[]): Reference[] =>
  texts.flatMap(([text, path]) => placed(mentionsInTemplate(text), path));

/** A field whose whole value is a name. */
const field = (kind: ReferenceKind, name: unknown, ...path: string[]): Reference[] =>
  typeof name === "string" ? [{ kind, name, written: name, path }] : [];

function* inItem(item: Item): Generator<Reference> {
  const { handler } = item;
  yield* inTemplates(templatesOf(item));
  for (const name of Object.keys((item as Tool).fixed ?? {}))
    yield { kind: "input", name, written: name, path: ["fixed", name], isKey: true };
  const { view } = item as Tool;
  if (view?.type === "code") yield* field("file", view.file, "view", "file");
  for (const [index, { tool, arguments: given = {} }] of (view?.type === "table"
    ? (view.actions ?? [])
    : []
  ).entries()) {
    const path = ["view", "actions", String(index)];
    // Without its other tool a button fails, and this tool still runs.
    yield { kind: "tool", name: tool, written: tool, span: [0, tool.length], path: [...path, "tool"] };
    for (const name of Object.keys(given))
      yield { kind: "input", name, written: name, ofTool: tool, path: [...path, "arguments", name], isKey: true };
  }
  for (const [name, source] of completionsOf(item)) {
    yield { kind: "input", name, written: name, path: ["completions", name], isKey: true };
    if (!Array.isArray(source)) yield* field("file", source.file, "completions", name, "file");
  }
  for (const [kind, value, ...within] of kindOf(handler).names?.(handler) ?? []) {
    const path = ["handler", ...within];
    yield* kind === "sql" ? placed(mentionsInSql(value ?? ""), path) : field(kind, value, ...path);
  }
}

function* inArguments(value: unknown, path: string[], within: string[]): Generator<Reference> {
  if (Array.isArray(value))
    for (const [index, entry] of value.entries()) yield* inArguments(entry, [...path, String(index)], within);
  for (const [name, member] of isObject(value) ? Object.entries(value) : []) {
    // A test may send a wrong argument on purpose.
    yield { kind: "input", name, within, written: name, lenient: true, path: [...path, name], isKey: true };
    yield* inArguments(member, [...path, name], [...within, name]);
  }
}

function find({ kind, body }: Part): Reference[] {
  if (kind === "files") return placed(mentionsInCode(body.path, body.source), ["source"]);
  if (kind === "head")
    return [
      ...Object.entries(body.apis ?? {}).flatMap((entry) => inTemplates(apiTemplates(...entry))),
      // One that names nothing has a problem of its own.
      ...(body.env ?? [])
        .flatMap(({ personal }, index) =>
          field(
            "variable",
            givenOAuth(personal)?.clientSecret,
            "env",
            String(index),
            "personal",
            "oauth",
            "clientSecret",
          ),
        )
        .map((reference) => ({ ...reference, lenient: true })),
    ];
  if (kind === "evals") return [...field("tool", body.tool, "tool"), ...inArguments(body.arguments, ["arguments"], [])];
  if (kind !== "tests") return [...inItem(body)];
  const subjects = (["tool", "prompt", "resource"] as const).flatMap((key) => field(key, body[key], key));
  return [...subjects, ...inArguments(body.arguments, ["arguments"], [])];
}

/** An editor asks again at each keystroke, when all bodies but a few are the objects that they were. */
const found = new WeakMap<object, Reference[]>();

/** Everything that one part of a definition names. */
export function referencesIn(part: Part): Reference[] {
  const references = found.get(part.body) ?? find(part);
  found.set(part.body, references);
  return references;
}
