import { type Edit, newRowId } from "@/components/draft/draft-store";
import { isObject, own } from "@/runtime/definition/json";
import { freeName } from "@/runtime/definition/names";
import { joinParts, type Part, partName, type Row, type RowKind } from "@/runtime/definition/rows";
import {
  type Completions,
  completionsOf,
  connectionsOf,
  type Item,
  type ItemList,
  type Resource,
} from "@/runtime/definition/types";

// What each action in the workbench does to a draft's rows. The first edit is the row to show afterwards.

export type ItemRow = Row<ItemList>;

export function isItemRow(row: Row): row is ItemRow {
  return row.kind === "tools" || row.kind === "resources" || row.kind === "prompts";
}

export function namesOf(rows: Row[], kind: RowKind): string[] {
  return rows.filter((row) => row.kind === kind).map(partName);
}

export function handlerFileRow(rows: Row[], { handler }: Item): Row<"files"> | undefined {
  if (handler.type !== "code") return undefined;
  return rows.find((row): row is Row<"files"> => row.kind === "files" && row.body.path === handler.file);
}

export function itemsUsing(rows: Row[], path: string): ItemRow[] {
  return rows.filter(isItemRow).filter(({ body: { handler } }) => handler.type === "code" && handler.file === path);
}

export const withFields = (row: ItemRow, fields: object): Edit =>
  ({ ...row, body: { ...row.body, ...fields } }) as Edit;

const TYPES = { tools: "Tool", resources: "Resource", prompts: "Prompt" };
const typeName = (list: ItemList, name: string): string => `${TYPES[list]}<${JSON.stringify(name)}>`;

const STARTING_BODIES = {
  tools: "  // `args` has the inputs from the form. `ctx.env` has the server's settings.\n  return { received: args };",
  resources: '  // Return text, JSON or a Blob. Returning nothing means "not found".\n  return { requested: args };',
  prompts:
    '  // Return one user message as text, or a list of { role, content }.\n  return "Help me with " + JSON.stringify(args);',
};

function startingCode(list: ItemList, name: string): string {
  return `import type { ${TYPES[list]} } from "mortise";

const handler: ${typeName(list, name)} = async (args, ctx) => {
${STARTING_BODIES[list]}
};

export default handler;
`;
}

const stemFor = (list: ItemList, name: string): string => `${list}/${name.replace(/[^\w-]+/g, "_")}`;

function freePath(rows: Row[], stem: string): string {
  const taken = namesOf(rows, "files").map((path) => path.toLowerCase().replace(/\.ts$/, ""));
  return `${stem}${freeName(stem.toLowerCase(), taken).slice(stem.length)}.ts`;
}

function codeFile(list: ItemList, name: string, path: string): Edit {
  return { id: newRowId(), kind: "files", body: { path, source: startingCode(list, name) } };
}

/** A handler's file follows its item only if nothing else may depend on where it is. */
function ownFile(rows: Row[], row: ItemRow): Row<"files"> | undefined {
  const file = handlerFileRow(rows, row.body);
  if (!file || itemsUsing(rows, file.body.path).length > 1) return undefined;
  const stem = file.body.path.replace(/^.*\/|\.\w+$/g, "").replace(/[^\w-]/g, "\\$&");
  const imports = new RegExp(`/${stem}(\\.\\w+)?["'\`]`);
  return rows.some((each) => each.kind === "files" && each !== file && imports.test(each.body.source))
    ? undefined
    : file;
}

export type NewItem = "tool" | "request" | "resource" | "template" | "prompt" | "file";

export function addItem(rows: Row[], what: NewItem, serverName: string): Edit[] {
  const id = newRowId();
  if (what === "file") return [{ id, kind: "files", body: { path: freePath(rows, "shared"), source: "export {};\n" } }];
  if (what === "tool") {
    const name = freeName("new_tool", namesOf(rows, "tools"));
    const file = freePath(rows, stemFor("tools", name));
    const body = {
      name,
      description: undefined,
      inputSchema: { type: "object", properties: {} },
      handler: { type: "code", file },
    } as const;
    return [{ id, kind: "tools", body }, codeFile("tools", name, file)];
  }
  if (what === "request") {
    // Most servers have one API, and their requests belong to it.
    const [api] = Object.keys(rows.find((row) => row.kind === "head")?.body.apis ?? {});
    const name = freeName("new_tool", namesOf(rows, "tools"));
    return [{ id, kind: "tools", body: { name, handler: { type: "http", api, ...EMPTY_HANDLERS.http } } }];
  }
  if (what === "prompt") {
    const name = freeName("new_prompt", namesOf(rows, "prompts"));
    return [
      { id, kind: "prompts", body: { name, handler: { type: "messages", messages: [{ role: "user", text: "" }] } } },
    ];
  }
  const addresses = rows.flatMap((row) =>
    row.kind === "resources" ? [row.body.uri ?? row.body.uriTemplate ?? ""] : [],
  );
  const scheme = /^\d/.test(serverName) ? `mcp-${serverName}` : serverName;
  const base = freeName(
    `${scheme}://${what === "resource" ? "document" : "items"}`,
    addresses.map((each) => each.replace("/{id}", "")),
    "-",
  );
  const address = what === "resource" ? { uri: base } : { uriTemplate: `${base}/{id}` };
  const name = freeName(`new_${what}`, namesOf(rows, "resources"));
  return [{ id, kind: "resources", body: { name, ...address, handler: { type: "text", text: "" } } }];
}

/** The handler's type names its item, so that is renamed too. Its tests follow it, and so does a file that was named after it. */
export function renameItem(rows: Row[], row: ItemRow, name: string): Edit[] {
  const field = row.kind.slice(0, -1);
  const tests = rows.flatMap((each) =>
    each.kind === "tests" && row.kind !== "resources" && each.body[field] === row.body.name
      ? [{ ...each, body: { ...each.body, [field]: name } }]
      : [],
  );
  return [...renamed(rows, row, name), ...tests];
}

const retyped = (source: string, { kind, body }: ItemRow, name: string): string =>
  source
    .replaceAll(typeName(kind, body.name), () => typeName(kind, name))
    .replaceAll(`${TYPES[kind]}<'${body.name}'>`, () => typeName(kind, name));

/** The copy's code is its own, in the same folder, so that its imports still hold. */
export function duplicateItem(rows: Row[], row: ItemRow): Edit[] {
  const name = freeName(`${row.body.name.slice(0, 118)}_copy`, namesOf(rows, row.kind));
  // A copy has no former names, and does not follow the description that its original was imported from.
  const body = Object.assign({ ...row.body, name } as Resource, { "x-openapi": undefined, aliases: undefined });
  const addresses = rows.flatMap((each) => (each.kind === "resources" ? [each.body.uri, each.body.uriTemplate] : []));
  for (const key of ["uri", "uriTemplate"] as const) {
    while (body[key] !== undefined && addresses.includes(body[key]))
      body[key] = body[key].replace(/^[^:]*:\/*[^/{?]*|$/, "$&-copy");
  }
  const file = handlerFileRow(rows, row.body);
  if (!file) return [{ id: newRowId(), kind: row.kind, body } as Edit];
  const path = freePath(rows, file.body.path.replace(/[^/]*$/, name.replace(/[^\w-]+/g, "_")));
  return [
    { id: newRowId(), kind: row.kind, body: { ...body, handler: { type: "code", file: path } } } as Edit,
    { id: newRowId(), kind: "files", body: { path, source: retyped(file.body.source, row, name) } },
  ];
}

function renamed(rows: Row[], row: ItemRow, name: string): Edit[] {
  const file = handlerFileRow(rows, row.body);
  if (!file) return [withFields(row, { name })];
  const source = retyped(file.body.source, row, name);
  const stem = stemFor(row.kind, row.body.name);
  const namedAfterItem = file.body.path.startsWith(stem) && /^(_\d+)?\.ts$/.test(file.body.path.slice(stem.length));
  const others = rows.filter((each) => each !== file);
  const path = namedAfterItem && ownFile(rows, row) ? freePath(others, stemFor(row.kind, name)) : file.body.path;
  return [withFields(row, { name, handler: { ...row.body.handler, file: path } }), { ...file, body: { path, source } }];
}

export function renameFile(rows: Row[], file: Row<"files">, path: string): Edit[] {
  const users = itemsUsing(rows, file.body.path).map((row) =>
    withFields(row, { handler: { ...row.body.handler, file: path } }),
  );
  const moved = (source: Completions[string]): Completions[string] =>
    !Array.isArray(source) && source.file === file.body.path ? { ...source, file: path } : source;
  const completed = rows
    .filter(isItemRow)
    .filter(({ body }) => completionsOf(body).some(([, source]) => moved(source) !== source));
  const completers = completed.map((row) =>
    withFields(row, {
      completions: Object.fromEntries(completionsOf(row.body).map(([name, source]) => [name, moved(source)])),
    }),
  );
  return [{ ...file, body: { ...file.body, path } }, ...completers, ...users];
}

const deletion = ({ id, kind }: Row): Edit => ({ id, kind, body: null });

export function deleteRow(rows: Row[], row: Row): Edit[] {
  const file = isItemRow(row) && ownFile(rows, row);
  const tests = rows.filter(
    (each) => each.kind === "tests" && row.kind !== "resources" && each.body[row.kind.slice(0, -1)] === partName(row),
  );
  return [row, ...(file ? [file] : []), ...tests].map(deletion);
}

const EMPTY_HANDLERS = {
  text: { text: "" },
  messages: { messages: [{ role: "user", text: "" }] },
  blob: { base64: "" },
  http: { method: "GET", url: "" },
  sql: { connection: "", query: "" },
};

/** Code that the author wrote stays behind as a file, and comes back if they return to a code handler. */
export function changeHandlerType(rows: Row[], row: ItemRow, type: "code" | keyof typeof EMPTY_HANDLERS): Edit[] {
  const { kind, body } = row;
  if (type === "code") {
    const left = `${stemFor(kind, body.name)}.ts`;
    if (namesOf(rows, "files").includes(left) && itemsUsing(rows, left).length === 0) {
      return [withFields(row, { handler: { type, file: left } })];
    }
    const file = freePath(rows, stemFor(kind, body.name));
    return [withFields(row, { handler: { type, file } }), codeFile(kind, body.name, file)];
  }
  const [connection = ""] = connectionsOf(joinParts(rows));
  const handler = { type, ...EMPTY_HANDLERS[type], ...(type === "sql" && { connection }) };
  const file = ownFile(rows, row);
  const untouched = file?.body.source === startingCode(kind, body.name);
  return [withFields(row, { handler }), ...(untouched ? [deletion(file)] : [])];
}

export function replaceWithCode(rows: Row[], row: ItemRow, source: string): Edit[] {
  const path = freePath(rows, stemFor(row.kind, row.body.name));
  return [
    withFields(row, { handler: { type: "code", file: path } }),
    { id: newRowId(), kind: "files", body: { path, source } },
  ];
}

const COMPLETER = `import type { Completer } from "mortise";

const complete: Completer = async ({ value }, ctx) => {
  return ["first", "second"].filter((each) => each.startsWith(value));
};

export default complete;
`;

/** A completer's file outlives its use, and is taken up again if the author comes back to code. */
export function setCompletion(rows: Row[], row: ItemRow, name: string, source: string[] | "code" | undefined): Edit[] {
  const file = `completions/${`${row.body.name}_${name}`
    .toLowerCase()
    .replace(/[^\w-]+/g, "_")
    .slice(0, 150)}.ts`;
  const sources = new Map(completionsOf(row.body));
  if (source) sources.set(name, source === "code" ? { type: "code", file } : source);
  else sources.delete(name);
  const edit = withFields(row, { completions: sources.size > 0 ? Object.fromEntries(sources) : undefined });
  if (source !== "code" || namesOf(rows, "files").includes(file)) return [edit];
  return [edit, { id: newRowId(), kind: "files", body: { path: file, source: COMPLETER } }];
}

export function createMissingFile({ kind, body }: ItemRow, path: string): Edit[] {
  return [codeFile(kind, body.name, path)];
}

/** `now`, without the change from `was` to `became`. */
function reverted(was: unknown, became: unknown, now: unknown): unknown {
  if (JSON.stringify(was) === JSON.stringify(became)) return now;
  if (isObject(was) && isObject(became) && isObject(now)) {
    const keys = Object.keys({ ...was, ...became, ...now });
    return Object.fromEntries(keys.map((key) => [key, reverted(own(was, key), own(became, key), own(now, key))]));
  }
  const [before, after, later] = [was, became, now].map((list) => list ?? []) as [string[], string[], string[]];
  if (![before, after, later].every((list) => Array.isArray(list) && list.every((each) => typeof each === "string")))
    return was;
  // A list of names, such as the required inputs, keeps those that were added since.
  const since = later.filter((name) => !after.includes(name) && !before.includes(name));
  return since.length > 0 ? [...before, ...since] : was;
}

/** Takes `edits` back, made when the rows were `before`. Fields that they did not change keep what was typed since. */
export function undoEdits(before: Row[], edits: Edit[], now: Row[]): Edit[] {
  return edits.flatMap(({ id, kind, body }): Edit[] => {
    const [old, current] = [before, now].map((rows) => rows.find((row) => row.id === id));
    if (!old) return [{ id, kind, body: null }];
    if (body === null) {
      const later = before.slice(before.indexOf(old) + 1);
      return [{ ...old, before: later.find((row) => row.kind === kind && now.some((each) => each.id === row.id))?.id }];
    }
    return current ? [{ ...current, body: reverted(old.body, body, current.body) } as Edit] : [];
  });
}

/** A name or path that `edits` would give to a second row. */
export function clashIn(rows: Row[], edits: Edit[]): string | undefined {
  const others = rows.filter(({ id }) => !edits.some((edit) => edit.id === id));
  const keys = (part: Part): unknown[] => [
    partName(part),
    ...(part.kind === "resources" ? [part.body.uri ?? part.body.uriTemplate] : []),
  ];
  return edits
    .flatMap((edit) =>
      edit.body === null || edit.kind === "tests"
        ? []
        : keys(edit as Part).filter((key) => others.some((row) => row.kind === edit.kind && keys(row).includes(key))),
    )
    .map(String)[0];
}
