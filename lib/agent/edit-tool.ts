import { randomUUID } from "node:crypto";
import * as z from "zod";
import { StudioError } from "@/lib/base/errors";
import { applyChanges, type RowChange } from "@/lib/drafts/draft-edits";
import { partName, type Row } from "@/runtime/definition/rows";
import { FORMAT } from "@/runtime/definition/types";
import { checkProtections } from "./guards";
import { KINDS, part, problemsOf, rowOf } from "./parts";
import { serverFor } from "./services";
import { agentTool, server } from "./tool";

const change = z.strictObject({
  ...part,
  revision: z
    .int()
    .optional()
    .describe("What read_draft or your last edit gave for this part. Leave it out for a new part."),
  content: z
    .union([z.looseObject({}), z.string(), z.null()])
    .describe("The whole part: an object, or a file's text. Fields that are left out are removed. null deletes it."),
});

function rowChange(rows: readonly Row[], { kind, name, revision = 0, content }: z.infer<typeof change>): RowChange {
  const given = typeof content === "object" ? content?.name : undefined;
  const [row, label] = [rowOf(rows, { kind, name: name ?? String(given) }), `${kind} ${name ?? given ?? ""}`.trim()];
  if (content !== null && (kind === "file") !== (typeof content === "string"))
    throw new StudioError(
      "invalid",
      `The content of ${label} must be ${kind === "file" ? "its text" : "an object, and not text"}.`,
    );
  if (kind === "file" && !name) throw new StudioError("invalid", "A file needs its path as name.");
  const list = kind === "details" && Object.values(KINDS).find((each) => Object.hasOwn(Object(content), each));
  if (list) throw new StudioError("invalid", `The details cannot hold ${list}. Each of those is a part of its own.`);
  if (kind === "details" && content === null) throw new StudioError("invalid", "The details cannot be deleted.");
  if (!row && (content === null || revision !== 0))
    throw new StudioError("not_found", `Nothing was saved. There is no ${label}.`);
  if (row && row.revision !== revision)
    throw new StudioError(
      "conflict",
      `Nothing was saved. You have not seen ${label} as it is now. Read it with read_draft, and send the revision that it gives.`,
    );
  let body: unknown = content;
  if (kind === "file") body = content === null ? null : { path: name, source: content };
  else if (row?.kind === "head") body = content && { format: FORMAT, name: row.body.name, ...(content as object) };
  else body = content && { name, ...(content as object) };
  return { id: row?.id ?? randomUUID(), kind: KINDS[kind], baseRevision: revision, body };
}

export const editTool = agentTool({
  name: "edit_draft",
  description: `Adds, replaces or deletes parts of a draft, all or none, and gives their new revisions and the draft's problems. A tool in code is two parts: ${JSON.stringify(
    [
      {
        kind: "tool",
        name: "greet",
        content: {
          description: "Greets someone",
          inputSchema: {
            type: "object",
            properties: { who: { type: "string", description: "Their name" } },
            required: ["who"],
          },
          handler: { type: "code", file: "tools/greet.ts" },
        },
      },
      { kind: "file", name: "tools/greet.ts", content: "export default async (args, ctx) => 'Hello, ' + args.who;" },
    ],
  )}. To rename a tool, give its old name as name and the new one in content, and keep the old one in content.aliases. Templates name an input as {{args.who}}. Handlers reach only the hosts in the details' allowedHosts. Declare a secret in the details' env; a person sets its value in the studio.`,
  effect: "writes",
  inputs: { server, changes: z.array(change).min(1).max(200) },
  async run(agent, { server: name, changes }) {
    const labels = changes.map(({ kind, name: own, content }) =>
      `${kind} ${kind === "details" ? "" : (own ?? Object(content).name)}`.trim(),
    );
    const twice = labels.find((label, index) => labels.indexOf(label) < index);
    if (twice) throw new StudioError("invalid", `Nothing was saved. There are two changes to ${twice}.`);
    const record = await serverFor(agent, name, "edit");
    const valued = (await agent.envValues.list(record)).map((value) => value.name);
    let ids: string[] = [];
    const draft = await agent.drafts.edit(
      record,
      (rows) => {
        const wanted = changes.map((each) => rowChange(rows, each));
        const next = applyChanges(wanted)(rows);
        checkProtections(rows, next, valued);
        ids = wanted.map(({ id }) => id);
        return next;
      },
      { agent: agent.label },
    );
    const saved = changes.map(({ kind, name: before }, index) => {
      const row = draft.rows.find(({ id }) => id === ids[index]);
      return row
        ? { kind, name: partName(row) || undefined, revision: row.revision }
        : { kind, name: before, deleted: true };
    });
    return { saved, problems: await problemsOf(agent, draft) };
  },
});
