import { diffArrays } from "diff";

/** The base's entries from `start` up to `end` are replaced by `added`. */
export interface Hunk<T> {
  start: number;
  end: number;
  added: T[];
}

/** Past this many differing entries, a change counts as one that replaces everything. */
const MOST_DIFFERENCES = 2_000;

export function hunksOf<T>(base: T[], changed: T[]): Hunk<T>[] {
  const changes = diffArrays(base, changed, { maxEditLength: MOST_DIFFERENCES });
  if (!changes) return [{ start: 0, end: base.length, added: changed }];
  const hunks: Hunk<T>[] = [];
  let at = 0;
  for (const { added, removed, value } of changes) {
    if ((added || removed) && hunks.at(-1)?.end !== at) hunks.push({ start: at, end: at, added: [] });
    if (!added) at += value.length;
    const hunk = hunks.at(-1) as Hunk<T>;
    if (added) hunk.added = [...hunk.added, ...value];
    if (removed) hunk.end = at;
  }
  return hunks;
}

/** Whether most of a line is as it was, at its start and its end. */
function isTouchedUp(old: string, next: string): boolean {
  const shortest = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === next[head]) head++;
  while (head + tail < shortest && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  return head + tail > 0.75 * Math.max(old.length, next.length);
}

/** A line that was only touched up, as a rename does, is a change apart from the rewritten lines below it. */
function lineHunks(lines: string[], changed: string): Hunk<string>[] {
  return hunksOf(lines, changed.split("\n")).flatMap(({ start, end, added }) => {
    const isApart = end - start > 1 && added.length > 0 && isTouchedUp(lines[start] as string, added[0] as string);
    if (!isApart) return [{ start, end, added }];
    return [
      { start, end: start + 1, added: added.slice(0, 1) },
      { start: start + 1, end, added: added.slice(1) },
    ];
  });
}

const collide = (a: Hunk<string>, b: Hunk<string>): boolean =>
  (a.start < b.end && b.start < a.end) || (a.start === b.start && a.end === b.end);

/** Merges two edits of a text line by line. Where both changed the same lines, the result has the winner's. */
export function mergeText(base: string, winner: string, loser: string): { text: string; overlaps: boolean } {
  const lines = base.split("\n");
  const [won, others] = [lineHunks(lines, winner), lineHunks(lines, loser)];
  const differing = others.filter((hunk) => !won.some((each) => JSON.stringify(each) === JSON.stringify(hunk)));
  const taken = differing.filter((hunk) => !won.some((each) => collide(each, hunk)));
  const merged: string[][] = [];
  let at = 0;
  for (const { start, end, added } of [...won, ...taken].sort((a, b) => a.start - b.start || a.end - b.end)) {
    merged.push(lines.slice(at, start), added);
    at = end;
  }
  return { text: [...merged, lines.slice(at)].flat().join("\n"), overlaps: taken.length < differing.length };
}
