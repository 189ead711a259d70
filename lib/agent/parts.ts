// A draft's rows, in the words that an agent gets.

import * as z from "zod";
import type { Draft } from "@/lib/drafts/drafts";
import { type Part, partName, type Row, type RowKind, withoutChecks } from "@/runtime/definition/rows";
import type { Agent } from "./services";

export const KINDS = {
  details: "head",
  tool: "tools",
  resource: "resources",
  prompt: "prompts",
  test: "tests",
  eval: "evals",
  file: "files",
} as const;
type Kind = keyof typeof KINDS;
export const [MOST_PROBLEMS, MOST_NAMES] = [30, 500];

export const part = {
  kind: z
    .enum(Object.keys(KINDS) as Kind[])
    .describe('"details" is the server itself: its instructions, env, apis, allowedHosts and dependencies'),
  name: z.string().optional().describe("The part's name, a file's path or an eval's prompt. Details have none."),
};

export const rowOf = (rows: readonly Row[], { kind, name = "" }: { kind: Kind; name?: string }): Row | undefined =>
  rows.find((row) => row.kind === KINDS[kind] && (kind === "details" || partName(row) === name));

export function contentOf(row: Part): unknown {
  if (row.kind === "files") return row.body.source;
  if (row.kind !== "head") return row.body;
  const {
    format: _v,
    name: _n,
    tools: _t,
    resources: _r,
    prompts: _p,
    files: _f,
    ...details
  } = withoutChecks(row.body);
  return details;
}

/** A part's own revision is given only with its content, so nothing can be replaced unread. */
export function outline({ rows }: Draft): object {
  const names = (kind: RowKind): string[] => rows.filter((row) => row.kind === kind).map(partName);
  const head = rowOf(rows, { kind: "details" }) as Row;
  const lists = Object.values(KINDS).filter((kind) => kind !== "head");
  return {
    details: { revision: head.revision, content: contentOf(head) },
    ...Object.fromEntries(lists.map((kind) => [kind, names(kind)])),
  };
}

export async function problemsOf({ problems }: Agent, { server: record, rows }: Draft): Promise<string[]> {
  const named = (path: string): string =>
    path.replace(/^\/(tools|resources|prompts|tests|evals)\/(\d+)/, (whole, kind, index) => {
      const row = rows.filter((each) => each.kind === kind)[index];
      return row ? `${kind.slice(0, -1)} ${partName(row)} ` : whole;
    });
  const all = (await problems.list(record)).map(
    ({ severity, path, message }) => `${severity} at ${named(path).trim()}: ${message}`,
  );
  return all.length > MOST_PROBLEMS ? [...all.slice(0, MOST_PROBLEMS), `And ${all.length - MOST_PROBLEMS} more.`] : all;
}
