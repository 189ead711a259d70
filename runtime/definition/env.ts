import { own } from "./json";
import { type Definition, isSecret } from "./types";

export interface ResolvedEnv {
  /** Declared variables only. */
  values: Record<string, string>;
  /** Names that are required and have neither a value nor a default. */
  missing: string[];
}

export function resolveEnv(definition: Definition, valueFor: (name: string) => string | undefined): ResolvedEnv {
  const resolved: ResolvedEnv = { values: {}, missing: [] };
  for (const variable of definition.env ?? []) {
    const value = valueFor(variable.name) ?? variable.default;
    if (value !== undefined) resolved.values[variable.name] = value;
    else if (!variable.optional) resolved.missing.push(variable.name);
  }
  return resolved;
}

/** The definition without its personal variables, which have no shared value in a studio. */
export const withSharedEnv = <T extends Pick<Definition, "env">>(definition: T): T => ({
  ...definition,
  env: definition.env?.filter(({ personal }) => !personal),
});

export const secretsIn = ({ env = [] }: Definition, values: Record<string, string>): string[] =>
  env.flatMap((variable) => (isSecret(variable) && own(values, variable.name)) || []);
