import { StudioError } from "@/lib/base/errors";
import { differingPaths, partHashes } from "@/lib/export/sync-state";
import type { TestRun } from "@/lib/releases/saved-tests";
import { Connection, type ConnectionFlags, serverPath } from "./connection";
import { chosenName, readLocal } from "./folder";

/** Refuses with `message` unless this folder holds what its server's draft does. */
export async function requirePushed(studio: Connection, message: string): Promise<void> {
  const draft = await (await studio.request("GET", serverPath(chosenName(undefined)))).json();
  const { definition } = readLocal(".");
  if (differingPaths(partHashes(definition), partHashes({ ...draft, name: definition.name })).length > 0)
    throw new StudioError("conflict", message);
}

export async function test(given: string | undefined, flags: ConnectionFlags & { live?: boolean }): Promise<void> {
  const [studio, path] = [new Connection(flags), serverPath(chosenName(given))];
  if (given === undefined)
    await requirePushed(
      studio,
      "The tests run on the studio's draft, which differs from this folder. Push or pull first, or run `npm test` here.",
    );
  const { results }: { results: TestRun[] } = await (
    await studio.request("POST", `${path}/test-runs`, { live: flags.live })
  ).json();
  for (const { status, name, message } of results)
    console.log(`${status.padEnd(7)}  ${name}${message ? `: ${message}` : ""}`);
  const count = (status: string): string => `${results.filter((each) => each.status === status).length} ${status}`;
  console.log(
    results.length === 0 ? "There are no saved tests." : ["passed", "failed", "skipped"].map(count).join(", "),
  );
  if (results.some(({ status }) => status === "failed")) process.exitCode = 1;
}
