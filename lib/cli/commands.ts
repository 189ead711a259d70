import { existsSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { issuesError, StudioError } from "@/lib/base/errors";
import type { ServerSummary } from "@/lib/drafts/servers";
import type { Published, PublishReview } from "@/lib/releases/publishing";
import { describeRate } from "@/runtime/definition/evals";
import { Connection, type ConnectionFlags, serverPath } from "./connection";
import { chosenName, hasUnpushedEdits, isProject } from "./folder";

export async function list(flags: ConnectionFlags & { json?: boolean }): Promise<void> {
  const { servers }: { servers: ServerSummary[] } = await (
    await new Connection(flags).request("GET", "/servers")
  ).json();
  if (flags.json) return console.log(JSON.stringify({ servers }, null, 2));
  const width = Math.max(...servers.map(({ name }) => name.length));
  for (const { name, liveVersion, url } of servers) {
    console.log(`${name.padEnd(width)}  ${liveVersion === null ? "not published" : `live v${liveVersion}  ${url}`}`);
  }
}

/** It fails where a publish would. */
async function review(studio: Connection, name: string, force: boolean | undefined): Promise<void> {
  const { replaces, changed, concerns, warnings, evals }: PublishReview = await (
    await studio.request("POST", `${serverPath(name)}/reviews`)
  ).json();
  for (const { message } of [...warnings, ...(force ? concerns : [])]) console.error(`warning: ${message}`);
  if (concerns.length > 0 && !force)
    throw issuesError("needs_force", "Without --force, a publish would be refused.", concerns);
  console.log(
    replaces === null ? `Would publish the first version of ${name}.` : `Would replace version ${replaces} of ${name}.`,
  );
  for (const part of changed) console.log(`  ${part}`);
  if (evals) console.log(`Its evals last passed ${describeRate(evals)}${evals.stale ? ", which is stale" : ""}.`);
}

export async function publish(
  name: string | undefined,
  flags: ConnectionFlags & { note?: string; force?: boolean; dryRun?: boolean },
): Promise<void> {
  const { note, force } = flags;
  if (name === undefined && isProject(".") && hasUnpushedEdits(".")) {
    console.error("This folder has edits that were not pushed. They are not in what is being published.");
  }
  if (flags.dryRun) return review(new Connection(flags), chosenName(name), force);
  const response = await new Connection(flags).request("POST", `${serverPath(chosenName(name))}/versions`, {
    note,
    force,
  });
  const { number, url, warnings = [] }: Published & { url: string } = await response.json();
  for (const { message } of warnings) console.error(`warning: ${message}`);
  console.log(`Version ${number} is live at ${url}`);
}

type ExportFlags = Partial<Record<"format" | "version" | "packageName" | "packageVersion" | "output", string>>;

export async function exportServer(
  name: string | undefined,
  { url, token, output, ...query }: ConnectionFlags & ExportFlags,
): Promise<void> {
  const path = `${serverPath(chosenName(name))}/export?${new URLSearchParams(query)}`;
  const response = await new Connection({ url, token }).request("GET", path);
  const bytes = Buffer.from(await response.arrayBuffer());
  if (output === "-") return void process.stdout.write(bytes);
  const file =
    output ?? basename(/filename="(.*)"/.exec(response.headers.get("content-disposition") ?? "")?.[1] ?? "export");
  // Unlike an archive, it may be someone's own work.
  if (!output && file.endsWith(".json") && existsSync(file))
    throw new StudioError("conflict", `${file} exists already. To replace it, add: -o ${file}`);
  writeFileSync(file, bytes);
  console.log(file);
}
