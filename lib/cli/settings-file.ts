import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { refusingBadInput, StudioError } from "@/lib/base/errors";
import { settingsShape } from "@/lib/settings/settings-shape";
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

export async function pullSettings(studio: Connection, name: string, dir: string, force: boolean): Promise<void> {
  const settings = await settingsOf(studio, name);
  const [file, kept] = [fileFor(dir, name), Object.fromEntries(KEPT.map((key) => [key, settings[key]]))];
  if (existsSync(join(dir, file)) && !force) {
    const differing = Object.entries(readSettings(dir, name, false)).filter(
      ([key, value]) => !isSameJson(value, kept[key]),
    );
    if (differing.length > 0)
      console.error(
        `${file} was kept, and differs from the studio in ${differing.map(([key]) => key).join(", ")}. --force replaces it.`,
      );
  } else writeFiles(dir, [[file, jsonFile(kept)]]);
}

export function readSettings(dir: string, name: string, isOther: boolean): JsonObject {
  const file = fileFor(dir, name);
  if (!existsSync(join(dir, file)))
    throw new StudioError("not_found", `There is no ${file} here. \`mortise pull --settings\` writes one.`);
  const settings = refusingBadInput("Nothing was pushed.", () => parseJson(readFileSync(join(dir, file)), file));
  if (!isObject(settings)) throw new StudioError("invalid", `${file} must hold a JSON object.`);
  const stranger = Object.keys(settings).find((key) => !KEPT.includes(key));
  if (stranger !== undefined)
    throw new StudioError("invalid", `${file} cannot set ${stranger}. It can set ${KEPT.join(", ")}.`);
  const [fault] = settingsShape.safeParse(settings).error?.issues ?? [];
  if (fault) throw new StudioError("invalid", `In ${file}, ${fault.path.join(".")} is wrong. ${fault.message}`);
  if (isOther && file === "settings.json" && settings.access === "public")
    throw new StudioError(
      "invalid",
      `settings.json would make ${name} public too. Give it its own settings.${name}.json.`,
    );
  return settings;
}

/** Those of `wanted` that the server does not have yet. */
export async function settingsToChange(studio: Connection, name: string, wanted: JsonObject): Promise<JsonObject> {
  const current = await settingsOf(studio, name);
  return Object.fromEntries(Object.entries(wanted).filter(([key, value]) => !isSameJson(value, current[key])));
}
