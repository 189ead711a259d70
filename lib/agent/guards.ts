import { StudioError } from "@/lib/base/errors";
import { isSameJson } from "@/runtime/definition/json";
import type { Part } from "@/runtime/definition/rows";
import { type EnvVariable, isSecret, type Tool } from "@/runtime/definition/types";

type Rows = readonly (Part & { id: string })[];

const refused = (what: string): StudioError =>
  new StudioError("forbidden", `Nothing was saved. An agent cannot ${what}. Ask the person to do that in the studio.`);

function variablesIn(rows: Rows): EnvVariable[] {
  const env = rows.find((row) => row.kind === "head")?.body.env;
  return Array.isArray(env) ? env.map(Object) : [];
}

const termsOf = ({ description: _, ...terms }: EnvVariable): object => terms;

/** Refuses an edit that changes a secret's lock, or who may use an item. */
export function checkProtections(before: Rows, after: Rows): void {
  const variables = variablesIn(after);
  for (const old of variablesIn(before).filter(isSecret)) {
    const now = variables.filter(({ name }) => name === old.name);
    if (now.length === 0 || !now.every((each) => isSameJson(termsOf(each), termsOf(old))))
      throw refused(`change or remove the secret ${old.name}`);
  }
  const bodies = new Map(after.map(({ id, body }) => [id, body as Tool]));
  for (const { id, body } of before) {
    const { name, groups } = body as Tool;
    // An item that could be deleted could be made again without its groups.
    if (!isSameJson(groups, bodies.get(id)?.groups))
      throw refused(`change the groups of ${name}, or delete it while it has any`);
  }
}
