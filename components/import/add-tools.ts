import type { OpenApiUpdate } from "@/components/api/types";
import type { DraftStore } from "@/components/draft/draft-store";
import { type Edit, newRowId } from "@/components/draft/edits";
import { merge } from "@/components/draft/merge";
import { deleteRow } from "@/components/items/item-edits";
import { suggestedLock, TO_LOCK } from "@/components/settings/suggested-lock";
import { propertiesOf } from "@/runtime/definition/arguments";
import { isSameJson, own } from "@/runtime/definition/json";
import { freeName, variableFor } from "@/runtime/definition/names";
import type { Definition, HttpHandler, Tool } from "@/runtime/definition/types";

function renameVariables<T>(value: T, rename: (name: string) => string): T {
  return (
    value &&
    JSON.parse(JSON.stringify(value).replace(/(?<!\\)\{\{env\.(\w+)\}\}/g, (_all, name) => `{{env.${rename(name)}}}`))
  );
}

const hasInput = ({ inputSchema }: Tool, input: string): boolean => Object.hasOwn(propertiesOf(inputSchema), input);

/** An input that is taken from the model, and read from a variable. Only one that is no secret can be given its value here. */
export interface Binding {
  input: string;
  secret: boolean;
  value: string;
  /** What the draft's other tools fix it to. With this, no variable is made. */
  inherited?: unknown;
}

/** The inputs that every tool which has them fixes to one value. */
export function fixedInAll(tools: Tool[]): Binding[] {
  const values = new Map(tools.flatMap(({ fixed = {} }) => Object.entries(fixed)));
  return [...values]
    .filter(([input, value]) =>
      tools.every((tool) => !hasInput(tool, input) || isSameJson(own(tool.fixed, input), value)),
    )
    .map(([input, inherited]) => ({ input, secret: false, value: "", inherited }));
}

/** Fixes these inputs to new variables, in every tool that has them. */
export function bindInputs(definition: Definition, bindings: Binding[]): Definition {
  const env = [...(definition.env ?? [])];
  const templates = bindings
    .filter(({ input }) => definition.tools?.some((tool) => hasInput(tool, input)))
    .map(({ input, secret, value, inherited }) => {
      if (inherited !== undefined) return [input, inherited] as const;
      const name = freeName(
        variableFor(input),
        env.map((each) => each.name),
      );
      env.push(secret ? { name, secret } : { name, default: value.trim() || undefined });
      return [input, `{{env.${name}}}`] as const;
    });
  const tools = definition.tools?.map((tool) => {
    const fixed = templates.filter(([input]) => hasInput(tool, input));
    return fixed.length > 0 ? { ...tool, fixed: Object.fromEntries(fixed) } : tool;
  });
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
  const renamed = <T>(value: T): T => renameVariables(value, rename);
  // The value of an address may come later, so a secret's lock is worked out again when it gets its value.
  const located = {
    ...imported,
    env: imported.env?.map((each) => ({ ...each, default: each.default ?? "https://example.com" })),
  };
  const variables = (imported.env ?? []).map((each) => ({
    ...each,
    name: rename(each.name),
    ...(each.secret && !each.personal && suggestedLock(located, each.name) && { [TO_LOCK]: true }),
  }));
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
      ...(tool.fixed && { fixed: renamed(tool.fixed) }),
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
  { api, headers, changed, removed }: OpenApiUpdate,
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
  const { apis = {} } = store.getState().definition;
  const current = own(apis, api);
  if (current && Object.keys(headers).length > 0)
    store.editHead({ apis: { ...apis, [api]: { ...current, headers: { ...headers, ...current.headers } } } });
}
