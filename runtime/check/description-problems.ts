// What makes it hard for a model to choose a tool, as far as that can be told without one.

import { propertiesOf, requiredOf } from "../definition/arguments";
import { isObject, own, pointer } from "../definition/json";
import { type Definition, isListed, type Tool } from "../definition/types";
import type { Problem } from "./problem";

/** Past this many of one kind, the rest are counted in a single warning. */
const MOST_OF_KIND = 5;
const FILLERS = new Set(["a", "an", "the", "this", "tool"]);

type Placed = [tool: Tool, index: number];
type Found = [path: string, message: string];

const wordsOf = (text = ""): string[] =>
  (
    text
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  )
    .filter((word) => !FILLERS.has(word))
    .map((word) => word.replace(/s$/, ""));

function* missing(tools: Placed[]): Generator<Found> {
  for (const [{ name, description }, index] of tools)
    if (!description?.trim())
      yield [pointer("tools", index, "description"), `${name} has no description, and a model chooses tools by those.`];
}

function* repeating(tools: Placed[]): Generator<Found> {
  for (const [{ name, description }, index] of tools) {
    const [words, named] = [wordsOf(description), wordsOf(name)];
    if (words.length > 0 && words.every((word) => named.includes(word)))
      yield [
        pointer("tools", index, "description"),
        `The description of ${name} only repeats its name. Say when to use it, and what it gives.`,
      ];
  }
}

/** Two are alike if they have the same words, or if a long one only adds a word to the other. That needs no comparing of pairs. */
function* alike(tools: Placed[]): Generator<Found> {
  const [whole, shortened] = [new Map<string, string>(), new Map<string, string>()];
  for (const [{ name, description }, index] of tools) {
    const words = [...new Set(wordsOf(description?.slice(0, 400)))].sort();
    if (words.length === 0) continue;
    const [key, less] = [words.join(), words.length > 5 ? words.map((_, at) => words.toSpliced(at, 1).join()) : []];
    const twin = whole.get(key) ?? shortened.get(key) ?? less.map((each) => whole.get(each)).find(Boolean);
    if (twin)
      yield [
        pointer("tools", index, "description"),
        `The descriptions of ${name} and ${twin} are nearly the same. Say how they differ.`,
      ];
    if (!whole.has(key)) whole.set(key, name);
    for (const each of less) shortened.set(each, name);
  }
}

function* undescribed(tools: Placed[]): Generator<Found> {
  for (const [{ name, inputSchema, fixed }, index] of tools)
    for (const input of requiredOf(inputSchema)) {
      const schema = own(propertiesOf(inputSchema), input);
      if (isObject(schema) && !schema.description && !schema.$ref && own(fixed, input) === undefined)
        yield [
          pointer("tools", index, "inputSchema", "properties", input),
          `${name} requires ${input}, which has no description.`,
        ];
    }
}

const KINDS = [
  [missing, "tools have no description"],
  [repeating, "descriptions only repeat a name"],
  [alike, "descriptions are nearly the same as another"],
  [undescribed, "required inputs have no description"],
] as const;

export function descriptionProblems({ tools = [] }: Definition): Problem[] {
  const listed = tools.flatMap((tool, index): Placed[] => (isListed(tool) ? [[tool, index]] : []));
  return KINDS.flatMap(([find, summary]) => {
    const found = [...find(listed)];
    const rest = found.splice(found.length > MOST_OF_KIND + 1 ? MOST_OF_KIND : found.length);
    if (rest[0]) found.push([rest[0][0], `${rest.length} more ${summary}.`]);
    return found.map(([path, message]): Problem => ({ severity: "warning", path, message, wording: true }));
  });
}
