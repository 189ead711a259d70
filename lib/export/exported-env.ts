import type { Definition, EnvVariable } from "@/runtime/definition/types";
import { mayUseCaller } from "@/runtime/definition/uses-caller";
import { CALLER_VARIABLES } from "@/runtime/server/caller";

const CALLER: EnvVariable[] = [
  { name: CALLER_VARIABLES.email, description: "Your email, for the tools that act as their caller", optional: true },
  { name: CALLER_VARIABLES.groups, description: "Your groups, with commas between", optional: true },
];

/** The variables that an export tells its user about. */
export function exportedEnv(definition: Definition): EnvVariable[] {
  const { env = [], files = {} } = definition;
  const wanted = mayUseCaller(definition, Object.values(files).join()) ? CALLER : [];
  return [...env, ...wanted.filter(({ name }) => !env.some((each) => each.name === name))];
}
