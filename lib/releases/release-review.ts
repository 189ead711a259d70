import { argumentSchema, propertiesOf } from "@/runtime/definition/arguments";
import { type Issue, isObject, own } from "@/runtime/definition/json";
import { type Definition, ITEM_LISTS, ITEM_NOUNS, type Item, onlyListed, type Tool } from "@/runtime/definition/types";
import type { Breakage } from "./breaking-changes";

export const LATELY_DAYS = 7;

export interface DescriptionChange {
  /** Such as "tool get_ticket". */
  subject: string;
  before: string;
  after: string;
}

/** How a draft differs from the live version, for whoever publishes it. */
export interface ReleaseReview {
  /** They break nothing, but they steer the model. */
  descriptions: DescriptionChange[];
  /** Tools that are gone, each with the new tool that seems to be it. */
  renames: { from: string; to: string }[];
}

function itemDescriptions(subject: string, was: Item, item: Item): DescriptionChange[] {
  const text = (described: unknown): string => String((isObject(described) && described.description) || "");
  const oldInputs = propertiesOf(argumentSchema(was));
  const inputs = Object.entries(propertiesOf(argumentSchema(item))).filter(([name]) => own(oldInputs, name));
  return [
    { subject, before: text(was), after: text(item) },
    ...inputs.map(([name, input]) => ({
      subject: `${subject}, input ${name}`,
      before: text(oldInputs[name]),
      after: text(input),
    })),
  ];
}

function descriptionChanges(
  live: Definition,
  draft: Definition,
  renamed: ReleaseReview["renames"],
): DescriptionChange[] {
  const items = ITEM_LISTS.flatMap((list) => {
    const old = new Map<string | undefined, Item>(live[list]?.map((item) => [item.name, item]));
    return (draft[list] ?? []).flatMap((item) => {
      const former = list === "tools" ? renamed.find(({ to }) => to === item.name)?.from : undefined;
      const was = [item.name, ...((item as Tool).aliases ?? []), former].map((name) => old.get(name)).find(Boolean);
      return was ? itemDescriptions(`${ITEM_NOUNS[list]} ${item.name}`, was, item) : [];
    });
  });
  const instructions = { subject: "instructions", before: live.instructions ?? "", after: draft.instructions ?? "" };
  return [instructions, ...items].filter(({ before, after }) => before !== after);
}

/** A rename moves a tool's file, and changes the `Tool<"name">` in it. */
function codeOf({ files = {} }: Definition, { name, handler }: Tool): string | undefined {
  return handler.type === "code" ? own(files, handler.file)?.replaceAll(`<${JSON.stringify(name)}>`, "") : undefined;
}

function renames(live: Definition, draft: Definition): ReleaseReview["renames"] {
  const [before, after] = [live.tools ?? [], draft.tools ?? []];
  const [had, has] = [
    new Set(before.map(({ name }) => name)),
    new Set(after.flatMap(({ name, aliases = [] }) => [name, ...aliases])),
  ];
  const [gone, added] = [before.filter(({ name }) => !has.has(name)), after.filter(({ name }) => !had.has(name))];
  const look = ({ description, inputSchema }: Tool): string => JSON.stringify([description, inputSchema]);
  const looks = new Map(added.map((tool) => [look(tool), tool]));
  const inputs = (tool: Tool): string => Object.keys(propertiesOf(argumentSchema(tool))).join();
  const [only] = gone.length === 1 && added.length === 1 ? added : [];
  const resembles = (old: Tool, tool: Tool): boolean =>
    JSON.stringify(old.handler) === JSON.stringify(tool.handler) ||
    Boolean(old.description && old.description === tool.description) ||
    (inputs(old) === inputs(tool) &&
      Boolean(inputs(old) || (codeOf(live, old) && codeOf(live, old) === codeOf(draft, tool))));
  return gone.flatMap((old) => {
    const same = looks.get(look(old)) ?? (only && resembles(old, only) ? only : undefined);
    return same ? [{ from: old.name, to: same.name }] : [];
  });
}

export function reviewRelease(live: Definition, draft: Definition): ReleaseReview {
  const [before, after] = [onlyListed(live), onlyListed(draft)];
  const renamed = renames(before, after);
  return { descriptions: descriptionChanges(before, after, renamed), renames: renamed };
}

/** A breakage, with how often callers have used its item lately. `counts` is by name. */
export function withUsage(
  { path, message, names }: Breakage,
  counts: ReadonlyMap<string, number>,
): Issue & { calls?: number } {
  if (names.length === 0) return { path, message };
  const calls = names.reduce((sum, name) => sum + (counts.get(name) ?? 0), 0);
  const often = calls === 0 ? "not called" : calls === 1 ? "called once" : `called ${calls.toLocaleString("en")} times`;
  return { path, message: `${message} It was ${often} in the last ${LATELY_DAYS} days.`, calls };
}
