import type { Definition, Tool } from "../definition/types";
import { SEARCH_TOOLS } from "../search/search-tools";
import type { Problem } from "./problem";

/** Paths are within the tool. */
export function* searchProblems(
  { name, aliases = [], view, alwaysListed }: Tool,
  { toolSearch }: Definition,
): Generator<Problem> {
  if (!toolSearch) return;
  const taken = [name, ...aliases].find((each) => SEARCH_TOOLS.includes(each));
  if (taken)
    yield {
      severity: "error",
      path: "/name",
      message: `Mortise adds a tool named ${taken} for searching. Rename this one.`,
    };
  if (view && !alwaysListed) {
    const fix = { label: "Keep it listed", changes: [{ path: "/alwaysListed", value: true }] };
    yield { severity: "warning", path: "/view", message: "A host shows a view only for a tool that is listed.", fix };
  }
}
