import { argumentSchema, propertiesOf, requiredOf } from "@/runtime/definition/arguments";
import { type Issue, isObject, type JsonObject, own, pointer } from "@/runtime/definition/json";
import {
  type Definition,
  ITEM_LISTS,
  ITEM_NOUNS,
  type Item,
  type Resource,
  type Tool,
  withoutDisabled,
} from "@/runtime/definition/types";

const typesOf = (schema: JsonObject): unknown[] | undefined =>
  schema.type === undefined ? undefined : [schema.type].flat();

function choicesOf(schema: JsonObject): string[] | undefined {
  const choices = schema.const === undefined ? schema.enum : [schema.const];
  return Array.isArray(choices) ? choices.map((choice) => JSON.stringify(choice)) : undefined;
}

/** Ways in which a value that the old schema accepted is refused by the new one. */
function* narrowings(before: unknown, after: unknown, path: string[]): Generator<string> {
  if (!isObject(before) || !isObject(after)) return;
  const name = (...more: string[]): string => `"${[...path, ...more].join(".")}"`;
  const [oldTypes, newTypes] = [typesOf(before), typesOf(after)];
  const stillFits = (type: unknown): boolean =>
    Boolean(newTypes?.includes(type) || (type === "integer" && newTypes?.includes("number")));
  if (path.length > 0 && newTypes && !oldTypes?.every(stillFits)) {
    yield `the input ${name()} must now be ${newTypes.join(" or ")}`;
  }
  const [oldChoices, newChoices] = [choicesOf(before), choicesOf(after)];
  if (newChoices && !oldChoices?.every((choice) => newChoices.includes(choice))) {
    yield `the input ${name()} now accepts only ${newChoices.join(", ")}`;
  }
  for (const key of requiredOf(after)) {
    if (!requiredOf(before).includes(key)) yield `the input ${name(key)} is now required`;
  }
  for (const [key, property] of Object.entries(propertiesOf(before))) {
    const next = own(propertiesOf(after), key);
    if (next === undefined && after.additionalProperties === false)
      yield `the input ${name(key)} is no longer accepted`;
    yield* narrowings(property, next, [...path, key]);
  }
  yield* narrowings(before.items, after.items, [...path, "*"]);
}

function* lostOutputs(before: unknown, after: unknown, path: string[]): Generator<string> {
  for (const [key, property] of Object.entries(propertiesOf(before))) {
    const next = own(propertiesOf(after), key);
    if (next === undefined) yield `the output field "${[...path, key].join(".")}" is gone`;
    else yield* lostOutputs(property, next, [...path, key]);
  }
  if (isObject(before) && before.items)
    yield* lostOutputs(before.items, isObject(after) && after.items, [...path, "*"]);
}

/** Callers know a resource by its address, whatever its variables are called, and anything else by its name. */
function identity(item: Item): string {
  const { uri, uriTemplate } = item as Resource;
  return uri ?? uriTemplate?.replace(/\{[?&][^}]*\}/g, "").replace(/\{([+#./;]?)[^}]*\}/g, "{$1}") ?? item.name;
}

export interface Breakage extends Issue {
  /** The names by which it has been called. A resource has none, since the log has its URIs. */
  names: string[];
}

/** What would stop working for someone who calls `live` today. */
export function breakingChanges(live: Definition, draft: Definition): Breakage[] {
  return ITEM_LISTS.flatMap((list) => {
    const items: Item[] = draft[list] ?? [];
    const aliases = items.flatMap((item, index) =>
      ((item as Tool).aliases ?? []).map((alias) => [alias, index] as const),
    );
    const indexes = new Map([...aliases, ...items.map((item, index) => [identity(item), index] as const)]);
    return (withoutDisabled(live)[list] ?? []).flatMap((old): Breakage[] => {
      const index = indexes.get(identity(old));
      const subject = `${ITEM_NOUNS[list]} ${old.name}`;
      const oldAliases = (old as Tool).aliases ?? [];
      const names = list === "resources" ? [] : [old.name, ...oldAliases];
      if (index === undefined) {
        const fate = list === "resources" ? "removed or has a new URI" : "removed or renamed";
        return [{ path: pointer(list), message: `The ${subject} was ${fate}.`, names }];
      }
      const [item, path] = [items[index] as Item, pointer(list, index)];
      if (item.disabled) return [{ path, message: `The ${subject} was switched off.`, names }];
      if (list === "resources") return [];
      const changes = [
        ...narrowings(argumentSchema(old), argumentSchema(item), []),
        ...lostOutputs((old as Tool).outputSchema, (item as Tool).outputSchema, []),
      ];
      return [
        ...changes.map((change) => ({ path, message: `In the ${subject}, ${change}.`, names })),
        ...oldAliases
          .filter((alias) => !indexes.has(alias))
          .map((alias) => ({ path, message: `The ${subject} no longer answers to ${alias}.`, names: [alias] })),
      ];
    });
  });
}
