import { isUtf8 } from "node:buffer";
import { refusingBadInput, StudioError } from "@/lib/base/errors";
import { pointerSegments } from "@/runtime/definition/json";
import { limits, mebibytes } from "@/runtime/definition/limits";
import { filePathIssues } from "@/runtime/definition/relations";
import { BINARY_ENDING, SKILL_FILE, skillLimits, skillNameFault, skillNameOf } from "@/runtime/definition/skill-files";
import { decodeText } from "@/runtime/definition/text";
import { isPrivate } from "@/runtime/project/layout";
import { readFrontmatter } from "@/runtime/skills/frontmatter";
import { readArchive } from "./archive";

/** What to add to a definition. */
export interface ImportedSkills {
  skills: { folder: string }[];
  files: Record<string, string>;
  warnings: string[];
}

const isSkillFile = (path: string): boolean => /(^|\/)skill\.md$/i.test(path);
const isLeftBehind = (path: string): boolean => /(^|\/)(Thumbs\.db|desktop\.ini|__pycache__|\.venv)(\/|$)/i.test(path);

export const holdsSkill = (files: Map<string, Buffer>): boolean => [...files.keys()].some(isSkillFile);

/** The folder takes the skill's own name, since a download's folder is often called something like pdf-main. */
function nameFor(text: string, root: string): string {
  const read = readFrontmatter(text);
  const given = "fields" in read && typeof read.fields.name === "string" ? read.fields.name : "";
  const slugs = [given, skillNameOf(root.slice(0, -1))].map((name) =>
    name
      .toLowerCase()
      .replace(/[^a-z\d]+/g, "-")
      .slice(0, 64)
      .replace(/^-|-$/g, ""),
  );
  return slugs.find((slug) => !skillNameFault(slug)) ?? "new-skill";
}

function addSkill(into: ImportedSkills, all: Map<string, Buffer>, main: string): void {
  const root = main.slice(0, -SKILL_FILE.length);
  const text = refusingBadInput("The skill cannot be imported.", () => decodeText(all.get(main) as Buffer, main, true));
  const name = nameFor(text, root);
  const folder = `skills/${name}`;
  if (into.skills.some((each) => each.folder === folder))
    throw new StudioError("invalid", `There are two skills named ${name}.`);
  const inside = [...all].filter(([path]) => path.startsWith(root) && !isLeftBehind(path));
  for (const [path] of inside.filter(([each]) => isPrivate(each)))
    into.warnings.push(`${path} looks private, and was left out.`);
  const kept = inside.filter(([path]) => !isPrivate(path));
  if (kept.length > skillLimits.files)
    throw new StudioError(
      "too_large",
      `The skill ${name} has ${kept.length} files, and the limit is ${skillLimits.files}.`,
    );
  if (kept.reduce((sum, [, { length }]) => sum + length, 0) > skillLimits.bytes)
    throw new StudioError(
      "too_large",
      `The skill ${name} is larger than the limit of ${mebibytes(skillLimits.bytes)}.`,
    );
  into.skills.push({ folder });
  for (const [path, bytes] of kept) {
    // macOS writes an accent as a character of its own, and the links in the text do not.
    const stored = `${folder}/${path === main ? SKILL_FILE : path.slice(root.length).normalize()}`;
    const isText = isUtf8(bytes) && !bytes.includes(0) && !path.endsWith(BINARY_ENDING);
    into.files[isText ? stored : stored + BINARY_ENDING] = bytes.toString(isText ? "utf8" : "base64");
  }
}

/** Reads a lone SKILL.md, or a zip or a tarball with any number of skills at any depth. It saves nothing. */
export async function importSkills(bytes: Buffer): Promise<ImportedSkills> {
  const archive = await readArchive(bytes);
  const all = archive ?? new Map([[SKILL_FILE, bytes]]);
  const mains = [...all.keys()].filter(isSkillFile).sort((a, b) => a.length - b.length);
  if (mains.length === 0) throw new StudioError("invalid", `There is no ${SKILL_FILE} in it, so it is not a skill.`);
  const imported: ImportedSkills = { skills: [], files: {}, warnings: [] };
  const roots: string[] = [];
  for (const main of mains) {
    // A SKILL.md inside another skill is one of that skill's files.
    if (roots.some((root) => main.startsWith(root))) continue;
    roots.push(main.slice(0, -SKILL_FILE.length));
    addSkill(imported, all, main);
  }
  const paths = Object.keys(imported.files);
  if (paths.length > limits.files || JSON.stringify(imported.files).length > limits.definitionBytes)
    throw new StudioError("too_large", "Together these skills are larger than a server can be. Import some of them.");
  const [issue] = filePathIssues(paths);
  if (issue)
    throw new StudioError(
      "invalid",
      `The skill cannot have the file ${pointerSegments(issue.path)[1]}. ${issue.message}`,
    );
  return imported;
}
