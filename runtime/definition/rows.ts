import type { Eval } from "./evals";
import { type Definition, ITEM_LISTS, type ItemOf } from "./types";

const LISTS = [...ITEM_LISTS, "tests", "evals"] as const;

export interface RowBodies extends ItemOf {
  /** The definition with its lists and files emptied. They stay in it to hold their place in the key order. */
  head: Definition;
  tests: NonNullable<Definition["tests"]>[number];
  evals: Eval;
  files: { path: string; source: string };
}

export type RowKind = keyof RowBodies;

export const ROW_KINDS = ["head", ...LISTS, "files"] as const satisfies readonly RowKind[];

/** A draft is stored and saved as rows, so that an edit touches only the part that changed. */
export type Part<Kind extends RowKind = RowKind> = { [K in Kind]: { kind: K; body: RowBodies[K] } }[Kind];

export type Row<Kind extends RowKind = RowKind> = Part<Kind> & {
  id: string;
  /** The draft's revision when this row last changed. */
  revision: number;
};

/** Saved tests and evals check a server. Callers never get them, and several may have one name. */
export const isCheck = ({ kind }: { kind: string }): boolean => kind === "tests" || kind === "evals";

export const withoutChecks = ({ tests: _tests, evals: _evals, ...served }: Definition): Definition => served;

/** What identifies a part within its kind, in URLs and across two whole definitions. */
export function partName(part: Part): string {
  if (part.kind === "head") return "";
  if (part.kind === "evals") return String(part.body.prompt);
  return part.kind === "files" ? part.body.path : String(part.body.name);
}

export function splitDefinition(definition: Definition): Part[] {
  const head = { ...definition };
  const parts: Part[] = [{ kind: "head", body: head }];
  for (const kind of LISTS) {
    for (const body of definition[kind] ?? []) parts.push({ kind, body } as Part);
    if (head[kind]) head[kind] = [];
  }
  for (const [path, source] of Object.entries(definition.files ?? {})) {
    parts.push({ kind: "files", body: { path, source } });
  }
  if (head.files) head.files = {};
  return parts;
}

export function joinParts(parts: readonly Part[]): Definition {
  const definition = { ...parts.find((part) => part.kind === "head")?.body } as Definition;
  for (const kind of LISTS) {
    const bodies = parts.filter((part) => part.kind === kind).map((part) => part.body);
    if (bodies.length > 0 || definition[kind]) Object.assign(definition, { [kind]: bodies });
  }
  const files = parts.filter((part) => part.kind === "files").map(({ body }) => [body.path, body.source]);
  if (files.length > 0 || definition.files) definition.files = Object.fromEntries(files);
  return definition;
}

/** A row that is there keeps its place. A new one goes in front of the row `before`, or last if there is no such row. */
export function putRow<T>(rows: Map<string, T>, id: string, row: T, before?: string): void {
  const isNew = !rows.has(id);
  rows.set(id, row);
  if (!isNew || before === undefined) return;
  const others = [...rows].slice(0, -1);
  const place = others.findIndex(([each]) => each === before);
  if (place === -1) return;
  // A Map only appends, so the rows from that place on are appended again.
  for (const [later, moved] of others.slice(place)) {
    rows.delete(later);
    rows.set(later, moved);
  }
}
