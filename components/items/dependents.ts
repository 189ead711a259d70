import { fieldLabel } from "@/components/api/field-label";
import { ownerOf } from "@/components/draft/edits";
import { listed } from "@/components/ui/listed";
import { isCheck, partName, type Row } from "@/runtime/definition/rows";
import { type Target, type Use, unfollowedReaders, usesOf } from "@/runtime/references/uses";

const MOST_NAMED = 4;

/** Where a use is, for its author. An input's uses are all in one item, so those are told by their fields. */
export function placeOf(rows: Row[], { part, reference }: Use<Row>): string {
  if (reference.kind === "input")
    return part.kind === "files"
      ? "the code"
      : fieldLabel(reference.path.filter((key) => key !== "handler").slice(0, 1));
  if (part.kind === "head") return `the API ${reference.path[1]}`;
  return isCheck(part) ? `the ${part.kind.slice(0, -1)} "${partName(part)}"` : partName(ownerOf(rows, part) ?? part);
}

/** The end of a message about a removal, which names what uses the target among these rows. It is empty if nothing does. */
export function stillUsedBy(rows: Row[], target: Target | undefined): string {
  const places = [...new Set((target ? usesOf(rows, target) : []).map((use) => placeOf(rows, use)))];
  return places.length === 0
    ? ""
    : `. It is still used ${target?.kind === "input" ? "in" : "by"} ${listed(places, MOST_NAMED)}.`;
}

/** The same for code that a rename or a removal of an input could not follow. */
export function unfollowed(rows: Row[], target: Target & { kind: "input" }): string {
  const paths = unfollowedReaders(rows, target);
  return paths.length > 0 ? `. Check ${listed(paths)}, which may still read ${target.name}.` : "";
}
