import { createTwoFilesPatch } from "diff";
import { StudioError } from "@/lib/base/errors";
import { breakingChanges } from "@/lib/releases/breaking-changes";
import type { VersionView } from "@/lib/releases/versions";
import { differences } from "@/runtime/definition/differences";
import type { Definition } from "@/runtime/definition/types";
import { Connection, type ConnectionFlags, serverPath } from "./connection";
import { readLocalAs } from "./folder";

/** Status 1 is left for a command that failed. */
const [DIFFERS, BREAKS] = [2, 3];

async function otherSide(studio: Connection, name: string, version?: string): Promise<[label: string, Definition]> {
  const read = async <T>(path: string): Promise<T> => (await studio.request("GET", serverPath(name) + path)).json();
  if (version === undefined) return ["the draft", await read("")];
  if (!/^(live|v?\d+)$/.test(version))
    throw new StudioError("invalid", "--version takes the number of a published version, or the word live.");
  const number =
    version === "live"
      ? (await read<{ versions: VersionView[] }>("/versions")).versions.find(({ live }) => live)?.number
      : version.replace("v", "");
  if (number === undefined) return ["nothing, since no version is live", { format: 1, name }];
  return [`version ${number}`, await read(`/versions/${number}`)];
}

export async function diff(
  dir: string | undefined = ".",
  flags: ConnectionFlags & { version?: string; to?: string },
): Promise<void> {
  const { definition, warnings } = readLocalAs(dir, flags.to);
  for (const warning of warnings) console.error(warning);
  const [label, found] = await otherSide(new Connection(flags), definition.name, flags.version);
  // A version keeps the name that its server had then.
  const other = { ...found, name: definition.name };
  // The order of the details' own keys means nothing.
  const sorted = (each: Definition): Definition =>
    Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1))) as Definition;
  const changes = differences(sorted(other), sorted(definition));
  for (const { subject, before = "", after = "" } of changes)
    console.log(
      createTwoFilesPatch(subject, subject, before, after, "studio", "folder").replace(/^(Index: .*\n)?=+\n/, ""),
    );
  const breakages = breakingChanges(other, definition);
  for (const { message, onlyWarns } of breakages)
    console.log(`${onlyWarns ? "warning" : "breaks callers"}: ${message}`);
  const count = changes.length === 1 ? "1 part differs" : `${changes.length || "No"} parts differ`;
  console.log(`${count} from ${label}.`);
  if (changes.length > 0) process.exitCode = breakages.some(({ onlyWarns }) => !onlyWarns) ? BREAKS : DIFFERS;
}
