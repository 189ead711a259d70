import { StudioError } from "@/lib/base/errors";
import { isSameJson } from "@/runtime/definition/json";
import type { Part } from "@/runtime/definition/rows";
import type { EnvVariable, Resource, Tool } from "@/runtime/definition/types";

type Rows = readonly (Part & { id: string })[];

const refused = (what: string): StudioError =>
  new StudioError("forbidden", `Nothing was saved. An agent cannot ${what}. Ask the person to do that in the studio.`);

function variablesIn(rows: Rows): EnvVariable[] {
  const env = rows.find((row) => row.kind === "head")?.body.env;
  return Array.isArray(env) ? env.map(Object) : [];
}

const termsOf = ({ description: _, ...terms }: EnvVariable): object => terms;

/** All that a caller can ask for an item by. */
const namesOf = ({ kind, body }: Part): string[] => {
  const { name, aliases, uri, uriTemplate } = body as Tool & Resource;
  return [name, uri, uriTemplate, aliases].flat().flatMap((each) => (each === undefined ? [] : [`${kind} ${each}`]));
};

/** Refuses an edit that changes a secret's lock, or who may use an item. `valued` are the variables that have a value. */
export function checkProtections(before: Rows, after: Rows, valued: string[]): void {
  const variables = variablesIn(after);
  for (const old of variablesIn(before).filter(
    (each) => each.personal || (each.secret && valued.includes(each.name)),
  )) {
    const now = variables.filter(({ name }) => name === old.name);
    if (now.length === 0 || !now.every((each) => isSameJson(termsOf(each), termsOf(old))))
      throw refused(`change or remove the secret ${old.name}`);
  }
  const rows = new Map(after.map((row) => [row.id, row]));
  for (const old of before) {
    const [now, { name, groups }] = [rows.get(old.id), old.body as Tool];
    // An item that gave up a name could be made again under it, without its groups.
    const keepsNames = !groups || (now && namesOf(old).every((each) => namesOf(now).includes(each)));
    if (!keepsNames || !isSameJson(groups, (now?.body as Tool | undefined)?.groups))
      throw refused(`change the groups of ${name}, or delete or rename it while it has any`);
  }
}
