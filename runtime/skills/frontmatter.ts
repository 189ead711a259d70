import { CORE_SCHEMA, load, type YAMLException } from "js-yaml";
import { isObject, type JsonObject } from "../definition/json";
import { SKILL_FILE, splitSkillFile } from "../definition/skill-files";

const MOST_CHARACTERS = 64 * 1024;

/** The fields at the top of a SKILL.md, or what is wrong with them. */
export function readFrontmatter(text: string): { fields: JsonObject } | { fault: string; line: number } {
  const { yaml } = splitSkillFile(text) ?? {};
  if (yaml === undefined)
    return { fault: `${SKILL_FILE} must begin with its name and description, between two lines of ---.`, line: 1 };
  if (yaml.length > MOST_CHARACTERS)
    return { fault: "What lies between the lines of --- is longer than 64 KiB.", line: 1 };
  try {
    // Aliases can make a few lines into gigabytes of JSON, so what is written out is counted.
    let room = 4 * MOST_CHARACTERS;
    const counted = (key: string, value: unknown): unknown => {
      room -= 1 + key.length + (typeof value === "string" ? value.length : 0);
      if (room < 0) throw new Error("Its aliases make it too large");
      return value;
    };
    const fields = JSON.parse(JSON.stringify(load(yaml, { schema: CORE_SCHEMA }) ?? {}, counted));
    return isObject(fields) ? { fields } : { fault: "Write each field as name: value.", line: 2 };
  } catch (error) {
    const { reason = (error as Error).message.split("\n")[0], mark } = error as YAMLException;
    const advice = /^\w+: [^"'|>].*: /m.test(yaml) ? " Put a value that has a colon in it between quotes." : "";
    return { fault: `The top of the file is not valid YAML: ${reason}.${advice}`, line: (mark?.line ?? 0) + 2 };
  }
}
