import { Buffer } from "node:buffer";
import type { JsonObject } from "../definition/json";
import { mebibytes } from "../definition/limits";
import { BINARY_ENDING, SKILL_FILE, skillLimits, skillNameFault, skillNameOf } from "../definition/skill-files";
import type { Definition } from "../definition/types";
import { readFrontmatter } from "./frontmatter";

export interface SkillFile {
  /** Within the skill, as it is served. */
  path: string;
  /** Among the definition's files. */
  stored: string;
  bytes: Buffer;
  /** It is absent for a binary file. */
  text?: string;
}

export interface SkillFault {
  message: string;
  file: string;
  line: number;
}

export interface Skill {
  name: string;
  frontmatter: JsonObject;
  files: SkillFile[];
  /** A skill that has any is not served. */
  faults: SkillFault[];
}

function filesOf({ files = {} }: Definition, folder: string): SkillFile[] {
  return Object.entries(files).flatMap(([stored, text]): SkillFile[] => {
    if (!stored.startsWith(`${folder}/`)) return [];
    const path = stored.slice(folder.length + 1);
    if (!path.endsWith(BINARY_ENDING)) return [{ path, stored, text, bytes: Buffer.from(text) }];
    return [{ path: path.slice(0, -BINARY_ENDING.length), stored, bytes: Buffer.from(text, "base64") }];
  });
}

function* fieldFaults(
  { name, description }: JsonObject,
  folderName: string,
): Generator<[field: string, message: string]> {
  const nameFault =
    name === undefined ? `A skill needs a name. Add the line name: ${folderName}` : skillNameFault(String(name));
  if (nameFault) yield ["name", nameFault];
  else if (typeof name !== "string") yield ["name", "A skill's name must be text. Put it between quotes."];
  else if (name !== folderName) yield ["name", `A skill's name must be its folder's, which is ${folderName}.`];
  if (typeof description !== "string" || description.trim() === "")
    yield ["description", "A skill needs a description, which says what it does and when to use it."];
  else if ([...description].length > skillLimits.description)
    yield [
      "description",
      `The description has ${[...description].length.toLocaleString("en")} characters, and the limit is 1,024.`,
    ];
}

function readSkill(definition: Definition, folder: string): Skill {
  const [name, files, file] = [skillNameOf(folder), filesOf(definition, folder), `${folder}/${SKILL_FILE}`];
  const skill: Skill = { name, files, frontmatter: {}, faults: [] };
  const refuse = (message: string, line = 1, at = file): void => void skill.faults.push({ message, file: at, line });
  const { text } = files.find(({ path }) => path === SKILL_FILE) ?? {};
  const read =
    text === undefined
      ? { fault: `The skill's folder ${folder} has no ${SKILL_FILE}.`, line: 1 }
      : readFrontmatter(text);
  if ("fault" in read) refuse(read.fault, read.line);
  else {
    skill.frontmatter = read.fields;
    const lines = (text as string).split("\n", 200);
    for (const [field, message] of fieldFaults(read.fields, name))
      refuse(message, Math.max(1, lines.findIndex((line) => line.startsWith(`${field}:`)) + 1));
  }
  if (files.length > skillLimits.files)
    refuse(`The skill has ${files.length} files, and the limit is ${skillLimits.files}.`);
  if (files.reduce((sum, { bytes }) => sum + bytes.length, 0) > skillLimits.bytes)
    refuse(`The skill is larger than the limit of ${mebibytes(skillLimits.bytes)}.`);
  for (const { path, stored, bytes } of files.filter((each) => each.text === undefined)) {
    if (files.some((other) => other.path === path && other.stored !== stored))
      refuse(`The skill has ${path} twice.`, 1, stored);
    if (bytes.toString("base64") !== definition.files?.[stored]?.replace(/\s/g, ""))
      refuse(`A file whose name ends in ${BINARY_ENDING} must hold base64.`, 1, stored);
  }
  return skill;
}

/** They are in the order of the definition's `skills`. */
export function readSkills(definition: Definition): Skill[] {
  const names = new Set<string>();
  return (definition.skills ?? []).map(({ folder }) => {
    const skill = readSkill(definition, folder);
    if (names.has(skill.name))
      skill.faults.push({
        message: `Another skill is named ${skill.name} too.`,
        file: `${folder}/${SKILL_FILE}`,
        line: 1,
      });
    names.add(skill.name);
    return skill;
  });
}
