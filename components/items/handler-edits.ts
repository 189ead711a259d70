import { deletion, type Edit, type ItemRow, newRowId } from "@/components/draft/edits";
import { freePath, namesOf } from "@/components/draft/names";
import { propertiesOf, requiredOf } from "@/runtime/definition/arguments";
import { isSafeMethod } from "@/runtime/definition/http-methods";
import type { JsonObject } from "@/runtime/definition/json";
import { CURSOR, listedInputs, listedOutputs, pagingInputs, pagingOf } from "@/runtime/definition/listed-schemas";
import { joinParts, type Row } from "@/runtime/definition/rows";
import { completionsOf, connectionsOf, type Handler, type Tool } from "@/runtime/definition/types";
import { handledBy } from "@/runtime/references/uses";
import { ownFile, withFields } from "./item-edits";
import { codeFile, EMPTY_HANDLERS, fileFor, STARTING_COMPLETER, startingCode } from "./starting-handlers";

/** What each hint promises a host. Without the hint, a host assumes the worst. */
const PROMISES = { readOnlyHint: true, idempotentHint: true, destructiveHint: false };

/** The promises that may not hold once `before` has become `after`. */
function doubtful(before: Handler, after: Handler): string[] {
  const all = Object.keys(PROMISES);
  if (after.type === "sql") return after.write && !(before.type === "sql" && before.write) ? all : [];
  if (after.type === "mcp")
    return before.type === "mcp" && before.api === after.api && before.tool === after.tool ? [] : all;
  if (after.type !== "http") return after.type === "code" && before.type !== "code" ? all : [];
  if ((before.type === "http" && before.method === after.method) || isSafeMethod(after.method)) return [];
  return /^(PUT|DELETE)$/i.test(after.method) ? ["readOnlyHint", "destructiveHint"] : all;
}

/** The fields that an item has with this handler. What only described the old one goes. */
export function handlerFields({ kind, body }: ItemRow, handler: Handler): JsonObject {
  if (kind === "resources" && body.handler.type === "blob" && handler.type !== "blob")
    return { handler, mimeType: undefined, size: undefined };
  // The other server's output schema describes the result before it is trimmed.
  if (handler.type === "mcp" && body.handler.type === "mcp" && handler.select && !body.handler.select)
    return { handler, outputSchema: undefined };
  const hints = kind === "tools" ? body.annotations : undefined;
  const broken = Object.entries(PROMISES).filter(
    ([hint, value]) => hints?.[hint] === value && doubtful(body.handler, handler).includes(hint),
  );
  if (broken.length === 0) return { handler };
  return { handler, annotations: { ...hints, ...Object.fromEntries(broken.map(([hint, value]) => [hint, !value])) } };
}

export const withHandler = (row: ItemRow, handler: Handler): Edit => withFields(row, handlerFields(row, handler));

/** Code that the author wrote stays behind as a file, and comes back if they return to a code handler. */
export function changeHandlerType(rows: Row[], row: ItemRow, type: Handler["type"], mcpApi = ""): Edit[] {
  const { kind, body } = row;
  if (type === "code") {
    const left = fileFor(kind, body.name);
    if (namesOf(rows, "files").includes(left) && handledBy(rows, left).length === 0)
      return [withHandler(row, { type, file: left })];
    const file = freePath(rows, left);
    return [withHandler(row, { type, file }), codeFile(kind, body.name, file)];
  }
  const [connection = ""] = connectionsOf(joinParts(rows));
  const handler = {
    type,
    ...EMPTY_HANDLERS[type],
    ...(type === "sql" && { connection }),
    ...(type === "mcp" && { api: mcpApi }),
  } as Handler;
  const file = ownFile(rows, row);
  const untouched = file?.body.source === startingCode(kind, body.name);
  return [withHandler(row, handler), ...(untouched ? [deletion(file)] : [])];
}

/** Code pages by itself, so the tool takes on the schemas that paging gave it. */
function pagedSchemas(tool: Tool): Pick<Tool, "inputSchema" | "outputSchema"> {
  const { properties, required, ...rest } = tool.inputSchema ?? { type: "object" };
  const isKept = (name: string): boolean => !pagingInputs(tool).includes(name);
  const kept = Object.entries(propertiesOf({ properties })).filter(([name]) => isKept(name));
  const cursor = propertiesOf(listedInputs(tool))[CURSOR];
  return {
    inputSchema: {
      ...rest,
      properties: { ...Object.fromEntries(kept), [CURSOR]: cursor },
      required: requiredOf({ required }).filter(isKept),
    },
    outputSchema: listedOutputs(tool),
  };
}

/** The code does what the handler did, so the item's hints stay. */
export function replaceWithCode(rows: Row[], row: ItemRow, source: string): Edit[] {
  const path = freePath(rows, fileFor(row.kind, row.body.name));
  return [
    withFields(row, {
      ...(row.kind === "tools" && pagingOf(row.body) && pagedSchemas(row.body)),
      handler: { type: "code", file: path },
    }),
    { id: newRowId(), kind: "files", body: { path, source } },
  ];
}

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
  return [edit, { id: newRowId(), kind: "files", body: { path: file, source: STARTING_COMPLETER } }];
}
