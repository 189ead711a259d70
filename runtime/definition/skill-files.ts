import type { Definition } from "./types";

export const SKILL_FILE = "SKILL.md";
/** A definition's files are text, so a skill's other files are kept in base64, under their names with this ending. */
export const BINARY_ENDING = ".base64";

/** The protocol's own limits, for each skill. */
export const skillLimits = { files: 512, bytes: 16 * 1024 * 1024, description: 1_024 } as const;

export const skillNameFault = (name: string): string | undefined =>
  /^(?=.{1,64}$)[a-z\d]+(-[a-z\d]+)*$/.test(name)
    ? undefined
    : "A skill's name has 1 to 64 lowercase letters, digits and single hyphens between them.";

export const skillNameOf = (folder: string): string => folder.slice(folder.lastIndexOf("/") + 1);

export const skillFolderOf = ({ skills }: Pick<Definition, "skills">, path: string): string | undefined =>
  skills?.find(({ folder }) => path.startsWith(`${folder}/`))?.folder;

/** Parts the YAML between the two lines of dashes from the Markdown after them. */
export function splitSkillFile(text: string): { yaml: string; body: string } | undefined {
  const [head, yaml = ""] = /\uFEFF?---[\t ]*\r?\n([\s\S]*?)^---[\t ]*(?:\r?\n|(?![\s\S]))/my.exec(text) ?? [];
  return head === undefined ? undefined : { yaml, body: text.slice(head.length) };
}
