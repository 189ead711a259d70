import type { OpenApiUpdate } from "@/components/api/types";
import type { DraftStore } from "@/components/draft/draft-store";
import { type Edit, newRowId } from "@/components/draft/edits";
import { merge } from "@/components/draft/merge";
import { deleteRow } from "@/components/items/item-edits";
import { propertiesOf, requiredOf } from "@/runtime/definition/arguments";
import { freeName } from "@/runtime/definition/names";
import type { Definition, HttpHandler, Tool } from "@/runtime/definition/types";

function replacePlaceholders<T>(value: T, scope: "args" | "env", replacement: (name: string) => string | undefined): T {
  const pattern = new RegExp(`(?<!\\\\)\\{\\{${scope}\\.([\\w-]+)\\}\\}`, "g");
  return JSON.parse(JSON.stringify(value).replace(pattern, (all, name) => replacement(name) ?? all));
}

export const variableFor = (input: string): string =>
  input
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/\W|^(?=\d)/g, "_")
    .toUpperCase();

/** Takes these inputs away from the model, in every tool, and reads each from a secret instead. */
export function bindInputs(definition: Definition, inputs: string[]): Definition {
  const env = [...(definition.env ?? [])];
  const variables = new Map<string, string>();
  for (const input of inputs) {
    const name = freeName(
      variableFor(input),
      env.map((each) => each.name),
    );
    variables.set(input, `{{env.${name}}}`);
    env.push({ name, secret: true });
  }
  const tools = definition.tools?.map((tool) => ({
    ...tool,
    inputSchema: {
      ...tool.inputSchema,
      properties: Object.fromEntries(
        Object.entries(propertiesOf(tool.inputSchema)).filter(([name]) => !variables.has(name)),
      ),
      required: requiredOf(tool.inputSchema).filter((name) => !variables.has(name)),
    },
    handler: replacePlaceholders(tool.handler, "args", (name) => variables.get(name)),
  }));
  return { ...definition, env, tools };
}

/**
 * Adds an import's HTTP tools to the draft, and renames whatever would replace something of the draft's own. `rename`
 * gives the name that each variable should have; one that the draft already has is shared. With `existingApi`, the tools
 * join that one instead of bringing their own. Returns the first tool's row.
 */
export function addTools(
  store: DraftStore,
  imported: Definition,
  rename: (variable: string) => string,
  existingApi?: string,
): string {
  const { env = [], apis = {}, allowedHosts = [], tools = [] } = store.getState().definition;
  const renamed = <T>(value: T): T => replacePlaceholders(value, "env", (name) => `{{env.${rename(name)}}}`);
  const variables = (imported.env ?? []).map((each) => ({ ...each, name: rename(each.name) }));
  const [shared] = existingApi === undefined ? Object.entries(imported.apis ?? {}) : [];
  const api = existingApi ?? (shared && freeName(shared[0], Object.keys(apis)));
  store.editHead({
    env: [...env, ...variables.filter(({ name }) => !env.some((each) => each.name === name))],
    allowedHosts: [...new Set([...allowedHosts, ...(imported.allowedHosts ?? [])])],
    ...(shared && api && { apis: { ...apis, [api]: renamed(shared[1]) } }),
  });
  const names = tools.map(({ name }) => name);
  const rows = (imported.tools ?? []).map((tool) => {
    const body: Tool = {
      ...tool,
      name: freeName(tool.name, names),
      handler: { ...renamed(tool.handler as HttpHandler), api },
    };
    names.push(body.name);
    return { id: newRowId(), kind: "tools" as const, body };
  });
  store.edit(...rows);
  return rows[0]?.id as string;
}

/** `compared` are the tools that the update was worked out for. What someone has edited in them since then stays. */
export function updateTools(
  store: DraftStore,
  { changed, removed }: OpenApiUpdate,
  compared: Tool[],
  deleting: boolean,
): void {
  const next = new Map(changed.map(({ tool }) => [tool.name, tool]));
  const { rows } = store.getState();
  const edits = rows.flatMap((row): Edit[] => {
    if (row.kind !== "tools") return [];
    if (deleting && removed.includes(row.body.name)) return deleteRow(rows, row);
    const [base, updated] = [compared.find(({ name }) => name === row.body.name), next.get(row.body.name)];
    return base && updated ? [{ ...row, body: merge(base, row.body, updated, "mine").value as Tool }] : [];
  });
  store.edit(...edits);
}
