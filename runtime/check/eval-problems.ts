import { listsItsFields, propertiesOf } from "../definition/arguments";
import { pointer } from "../definition/json";
import { listedInputs } from "../definition/listed-schemas";
import { type Definition, isListed } from "../definition/types";
import type { Problem } from "./problem";

export function evalProblems({ evals = [], tools = [] }: Definition): Problem[] {
  if (evals.length === 0) return [];
  const offered = new Map(
    tools.filter(isListed).flatMap((tool) => [tool.name, ...(tool.aliases ?? [])].map((name) => [name, tool])),
  );
  return evals.flatMap(({ tool: name, arguments: args = {} }, index): Problem[] => {
    if (!name) return [];
    const warning = (what: string, ...path: string[]): Problem => ({
      severity: "warning",
      path: pointer("evals", index, ...path),
      message: `An eval expects ${what}, which no model is offered, so it cannot pass.`,
    });
    const tool = offered.get(name);
    if (!tool) return [warning(name, "tool")];
    const inputs = listedInputs(tool);
    const unknown = listsItsFields(inputs)
      ? Object.keys(args).filter((key) => !Object.hasOwn(propertiesOf(inputs), key))
      : [];
    return unknown.map((key) => warning(`the input ${key} of ${name}`, "arguments", key));
  });
}
