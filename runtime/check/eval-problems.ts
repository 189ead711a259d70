import { pointer } from "../definition/json";
import { type Definition, isListed } from "../definition/types";
import type { Problem } from "./problem";

export function evalProblems({ evals = [], tools = [] }: Definition): Problem[] {
  if (evals.length === 0) return [];
  const offered = new Set(tools.filter(isListed).flatMap(({ name, aliases = [] }) => [name, ...aliases]));
  return evals.flatMap(({ tool }, index): Problem[] => {
    if (!tool || offered.has(tool)) return [];
    const message = `An eval expects ${tool}, which no model is offered, so it cannot pass.`;
    return [{ severity: "warning", path: pointer("evals", index, "tool"), message }];
  });
}
