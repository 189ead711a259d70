import type { Issue } from "@/runtime/definition/json";
import {
  type Definition,
  ITEM_LISTS,
  ITEM_NOUNS,
  type Item,
  type Tool,
  withoutDisabled,
} from "@/runtime/definition/types";
import { breakingChanges } from "./breaking-changes";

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

function descriptionChanges(live: Definition, draft: Definition): DescriptionChange[] {
  const items = ITEM_LISTS.flatMap((list) => {
    const old = new Map<string, Item>(live[list]?.map((item) => [item.name, item]));
    return (draft[list] ?? []).flatMap((item) => {
      const was = [item.name, ...((item as Tool).aliases ?? [])].map((name) => old.get(name)).find(Boolean);
      return was
        ? [
            {
              subject: `${ITEM_NOUNS[list]} ${item.name}`,
              before: was.description ?? "",
              after: item.description ?? "",
            },
          ]
        : [];
    });
  });
  const instructions = { subject: "instructions", before: live.instructions ?? "", after: draft.instructions ?? "" };
  return [instructions, ...items].filter(({ before, after }) => before !== after);
}

function renames({ tools: before = [] }: Definition, { tools: after = [] }: Definition): ReleaseReview["renames"] {
  const [had, has] = [
    new Set(before.map(({ name }) => name)),
    new Set(after.flatMap(({ name, aliases = [] }) => [name, ...aliases])),
  ];
  const [gone, added] = [before.filter(({ name }) => !has.has(name)), after.filter(({ name }) => !had.has(name))];
  const look = ({ description, inputSchema }: Tool): string => JSON.stringify([description, inputSchema]);
  const looks = new Map(added.map((tool) => [look(tool), tool]));
  return gone.flatMap((old) => {
    const same = looks.get(look(old)) ?? (gone.length === 1 && added.length === 1 ? added[0] : undefined);
    return same ? [{ from: old.name, to: same.name }] : [];
  });
}

export function reviewRelease(live: Definition, draft: Definition): ReleaseReview {
  const [before, after] = [withoutDisabled(live), withoutDisabled(draft)];
  return { descriptions: descriptionChanges(before, after), renames: renames(before, after) };
}

/** What would break, each with how often callers have used it lately. `counts` is by name. */
export function breakageIssues(
  live: Definition,
  draft: Definition,
  counts: ReadonlyMap<string, number>,
): (Issue & { calls?: number })[] {
  return breakingChanges(live, draft).map(({ path, message, names }) => {
    if (names.length === 0) return { path, message };
    const calls = names.reduce((sum, name) => sum + (counts.get(name) ?? 0), 0);
    const often =
      calls === 0 ? "not called" : calls === 1 ? "called once" : `called ${calls.toLocaleString("en")} times`;
    return { path, message: `${message} It was ${often} in the last ${LATELY_DAYS} days.`, calls };
  });
}
