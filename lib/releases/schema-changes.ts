import { propertiesOf, requiredOf } from "@/runtime/definition/arguments";
import { type JsonObject, own } from "@/runtime/definition/json";
import { typeFits, type Variant, variantsOf } from "./schema-variants";

interface Finding {
  path: string[];
  text: string;
}

type Descend = (key: string, before: unknown, after: unknown) => Finding[];
type Comparison = (before: Variant[], after: Variant[], descend: Descend) => Finding[];

const MOST_FINDINGS = 20;

const here = (text: string): Finding => ({ path: [], text });
const typeNames = (variants: Variant[]): string => [...new Set(variants.map(({ type }) => type))].join(" or ");
const choicesOf = (variants: Variant[]): string[] =>
  variants.flatMap((variant) => variant.enum?.map((choice) => JSON.stringify(choice)) ?? []);
const fewest = (lists: Finding[][]): Finding[] => lists.sort((a, b) => a.length - b.length)[0] ?? [];

/** Each pair of schemas is compared once, which ends cycles and keeps shared definitions cheap. */
function compare(oldRoot: JsonObject, newRoot: JsonObject, comparison: Comparison): Finding[] {
  const known = new Map<unknown, Map<unknown, Finding[]>>();
  const visit = (before: unknown, after: unknown, depth: number): Finding[] => {
    const row = known.get(before) ?? new Map<unknown, Finding[]>();
    const earlier = row.get(after);
    if (earlier || depth > 64) return earlier ?? [];
    known.set(before, row.set(after, []));
    const descend: Descend = (key, ...pair) =>
      visit(...pair, depth + 1).map(({ path, text }) => ({ path: [key, ...path], text }));
    const all = comparison(variantsOf(before, oldRoot), variantsOf(after, newRoot), descend);
    const found = [...new Map(all.map((each) => [JSON.stringify(each), each])).values()].slice(0, MOST_FINDINGS);
    row.set(after, found);
    return found;
  };
  return JSON.stringify(oldRoot) === JSON.stringify(newRoot) ? [] : visit(oldRoot, newRoot, 0);
}

const BOUNDS: Record<string, string[]> = {
  string: ["minLength", "maxLength", "pattern", "format"],
  array: ["minItems", "maxItems"],
  number: ["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"],
};

function isTighter(keyword: string, before: unknown, after: unknown): boolean {
  if (after === undefined || after === before || (after === 0 && /^min[LI]/.test(keyword))) return false;
  if (typeof before !== "number" || typeof after !== "number") return true;
  if (keyword === "multipleOf") return before % after !== 0;
  return /min/i.test(keyword) ? after > before : after < before;
}

function narrowedVariant(before: Variant, after: Variant, descend: Descend): Finding[] {
  const bounds = before.enum ? [] : (own(BOUNDS, before.type === "integer" ? "number" : String(before.type)) ?? []);
  return [
    ...bounds
      .filter((keyword) => isTighter(keyword, before[keyword], after[keyword]))
      .map((keyword) => here(`now has the ${keyword} ${JSON.stringify(after[keyword])}`)),
    ...requiredOf(after)
      .filter((key) => !requiredOf(before).includes(key))
      .map((key) => ({ path: [key], text: "is now required" })),
    ...Object.entries(propertiesOf(before)).flatMap(([key, property]) => {
      const next = own(propertiesOf(after), key);
      if (next !== undefined) return descend(key, property, next);
      return after.additionalProperties === false ? [{ path: [key], text: "is no longer accepted" }] : [];
    }),
    ...(before.type === "array" && after.items !== undefined ? descend("*", before.items, after.items) : []),
  ];
}

const narrowed: Comparison = (before, after, descend) =>
  before.flatMap((old) => {
    const candidates = after.filter(({ type }) => typeFits(old.type, type));
    const onlyChoices = here(`now accepts only ${choicesOf(after).join(", ")}`);
    if (after.length === 0) return [here("is no longer accepted")];
    if (candidates.length === 0)
      return [after.every((each) => each.enum) ? onlyChoices : here(`must now be ${typeNames(after)}`)];
    const open = candidates.filter((each) => !each.enum);
    if (open.length > 0) return fewest(open.map((next) => narrowedVariant(old, next, descend)));
    const kept = new Set(choicesOf(candidates));
    return old.enum && choicesOf([old]).every((choice) => kept.has(choice)) ? [] : [onlyChoices];
  });

const lost: Comparison = (before, after, descend) => {
  const related = (a: Variant, b: Variant): boolean => typeFits(a.type, b.type) || typeFits(b.type, a.type);
  if (after.length > 0 && !before.some((old) => after.some((next) => related(old, next))))
    return [here(`is now ${typeNames(after)}`)];
  return before.flatMap((old) => [
    ...Object.entries(propertiesOf(old)).flatMap(([key, property]) => {
      const places = after.map((next) => own(propertiesOf(next), key)).filter((next) => next !== undefined);
      if (places.length === 0) return [{ path: [key], text: "is gone" }];
      return fewest(places.map((next) => descend(key, property, next)));
    }),
    ...(old.items === undefined ? [] : descend("*", old.items, after.find(({ items }) => items)?.items)),
  ]);
};

/** Looks at each property that both sides have a place for. `judge` gets the objects that the new side may be. */
function eachProperty(judge: (key: string, old: Variant, after: Variant[]) => string | false): Comparison {
  return (before, after, descend) =>
    before.flatMap((old) => {
      const kin = after.filter(({ type }) => typeFits(old.type, type));
      const inner = Object.entries(propertiesOf(old)).flatMap(([key, property]) => {
        const text = kin.length > 0 && judge(key, old, kin);
        const places = kin.map((next) => own(propertiesOf(next), key)).filter((next) => next !== undefined);
        return [
          ...(text ? [{ path: [key], text }] : []),
          ...fewest(places.map((next) => descend(key, property, next))),
        ];
      });
      const items = kin.find((next) => next.items)?.items;
      return [...inner, ...(old.items && items ? descend("*", old.items, items) : [])];
    });
}

const ignored = eachProperty(
  (key, _old, after) =>
    after.every((next) => own(propertiesOf(next), key) === undefined && next.additionalProperties !== false) &&
    "was removed or renamed, so what callers send for it is ignored",
);

const loosened = eachProperty(
  (key, old, after) =>
    requiredOf(old).includes(key) &&
    after.some((next) => own(propertiesOf(next), key) !== undefined) &&
    !after.some((next) => requiredOf(next).includes(key)) &&
    "may now be missing",
);

function worded(
  comparison: Comparison,
  whole: string,
  part: string,
): (before?: JsonObject, after?: JsonObject) => string[] {
  return (before = {}, after = {}) =>
    compare(before, after, comparison).map(({ path, text }) =>
      path.length > 0 ? `the ${part} "${path.join(".")}" ${text}` : `the ${whole} ${text}`,
    );
}

/** Ways in which arguments that the old schema accepted are refused by the new one. */
export const narrowedInputs = worded(narrowed, "input", "input");

/** Inputs that are still accepted, and no longer mean anything. */
export const ignoredInputs = worded(ignored, "input", "input");

/** Fields that a reader of the old output would no longer find, or would find as another type. */
export const lostOutputs = worded(lost, "output", "output field");

/** Fields that a reader of the old output could count on, and that are now optional. */
export const loosenedOutputs = worded(loosened, "output", "output field");
