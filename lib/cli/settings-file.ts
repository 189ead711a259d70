import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { refusingBadInput, StudioError } from "@/lib/base/errors";
import { isObject, isSameJson, type JsonObject } from "@/runtime/definition/json";
import { jsonFile, parseJson } from "@/runtime/definition/text";
import { writeFiles } from "@/runtime/project/disk";
import { type Connection, serverPath } from "./connection";

/** The others name people by ids of one studio's, are an admin's to give, or are for an emergency. */
const KEPT = ["access", "groups", "allowedOrigins", "logPayloads", "timeoutMs", "callsPerMinute"];

/** A server may have a file of its own, as when staging is open to other people. */
const fileFor = (dir: string, name: string): string =>
  existsSync(join(dir, `settings.${name}.json`)) ? `settings.${name}.json` : "settings.json";

const settingsOf = async (studio: Connection, name: string): Promise<JsonObject> =>
  (await studio.request("GET", `${serverPath(name)}/settings`)).json();

export async function pullSettings(studio: Connection, name: string, dir: string): Promise<void> {
  const settings = await settingsOf(studio, name);
  writeFiles(dir, [[fileFor(dir, name), jsonFile(Object.fromEntries(KEPT.map((key) => [key, settings[key]])))]]);
}

export function readSettings(dir: string, name: string): JsonObject {
  const file = fileFor(dir, name);
  if (!existsSync(join(dir, file)))
    throw new StudioError("not_found", `There is no ${file} here. \`mortise pull --settings\` writes one.`);
  const settings = refusingBadInput("Nothing was pushed.", () => parseJson(readFileSync(join(dir, file)), file));
  if (!isObject(settings)) throw new StudioError("invalid", `${file} must hold a JSON object.`);
  const stranger = Object.keys(settings).find((key) => !KEPT.includes(key));
  if (stranger !== undefined)
    throw new StudioError("invalid", `${file} cannot set ${stranger}. It can set ${KEPT.join(", ")}.`);
  return settings;
}

/** Those of `wanted` that the server does not have yet. */
export async function settingsToChange(studio: Connection, name: string, wanted: JsonObject): Promise<JsonObject> {
  const current = await settingsOf(studio, name);
  return Object.fromEntries(Object.entries(wanted).filter(([key, value]) => !isSameJson(value, current[key])));
}
