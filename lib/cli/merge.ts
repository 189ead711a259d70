import { StudioError } from "@/lib/base/errors";
import { definitionParts, differingPaths, type Hashes, ORDER, partHashes } from "@/lib/export/sync-state";
import { joinParts, type Part } from "@/runtime/definition/rows";
import type { Definition } from "@/runtime/definition/types";
import { shownPart } from "./folder";

export interface Merge {
  definition: Definition;
  /** The parts that came from the studio, removals included. */
  taken: string[];
}

/** Takes what only the studio changed since `base`, and keeps what only the folder did. `winner` settles the rest. */
export function merge(
  base: Hashes,
  local: Definition,
  remote: Definition,
  winner: "local" | "remote" | undefined,
  forReview: boolean,
): Merge {
  const [here, there] = [partHashes(local), partHashes(remote)];
  const changedThere = differingPaths(here, there).filter((name) => there[name] !== base[name]);
  // Two people who each add an item both change the order, and that is no conflict.
  const conflicts = changedThere.filter((name) => here[name] !== base[name] && name !== ORDER);
  if (conflicts.length > 0 && !winner) {
    throw new StudioError(
      "conflict",
      `Nothing was pulled, because both the studio and this folder changed ${conflicts.map((part) => shownPart(part, forReview)).join(", ")}. For these alone, pass --force to take the studio's version or --keep to keep yours.`,
    );
  }
  const taken = changedThere.filter((name) => winner !== "local" || !conflicts.includes(name));
  const [mine, theirs] = [definitionParts(local), definitionParts(remote)];
  const names = new Set(
    taken.includes(ORDER) ? [...theirs.keys(), ...mine.keys()] : [...mine.keys(), ...theirs.keys()],
  );
  const parts = [...names].flatMap((name): Part[] => {
    const part = (taken.includes(name) ? theirs : mine).get(name);
    return part ? [part] : [];
  });
  const { dependencies } = taken.includes("package.json") ? remote : local;
  // Tests and evals came with the head, and a join would take them for emptied lists.
  const { tests, evals } = parts.find((part) => part.kind === "head")?.body ?? {};
  return { definition: { ...joinParts(parts), tests, evals, dependencies }, taken };
}
