import type { ImportedSkills } from "@/components/api/types";
import { deletion, type Edit, newRowId } from "@/components/draft/edits";
import { freePath } from "@/components/draft/names";
import { freeName } from "@/runtime/definition/names";
import type { Row } from "@/runtime/definition/rows";
import { SKILL_FILE, skillNameOf, splitSkillFile } from "@/runtime/definition/skill-files";

const headOf = (rows: Row[]): Row<"head"> => rows.find((row) => row.kind === "head") as Row<"head">;

export const foldersOf = (rows: Row[]): string[] => headOf(rows).body.skills?.map(({ folder }) => folder) ?? [];

/** Its SKILL.md comes first. */
export function filesOfSkill(rows: Row[], folder: string): Row<"files">[] {
  const key = ({ body: { path } }: Row<"files">): string => (path === `${folder}/${SKILL_FILE}` ? "" : path);
  return rows
    .filter((row): row is Row<"files"> => row.kind === "files" && row.body.path.startsWith(`${folder}/`))
    .sort((a, b) => key(a).localeCompare(key(b)));
}

function withFolders(rows: Row[], folders: string[]): Edit {
  const head = headOf(rows);
  const skills = folders.map((folder) => head.body.skills?.find((each) => each.folder === folder) ?? { folder });
  return { ...head, body: { ...head.body, skills: skills.length > 0 ? skills : undefined } };
}

const fileEdit = (path: string, source: string): Edit => ({ id: newRowId(), kind: "files", body: { path, source } });

// Where one of these adds a file, its first edit is the row to show.

export function newSkill(rows: Row[]): Edit[] {
  const taken = rows.flatMap((row) =>
    row.kind === "files" ? (/^skills\/([^/]+)/.exec(row.body.path)?.[1] ?? []) : [],
  );
  const name = freeName("new-skill", [...taken, ...foldersOf(rows).map(skillNameOf)], "-");
  const text = `---\nname: ${name}\ndescription: Say what it does, and when the model should use it.\n---\n\n# Steps\n\n1. \n`;
  return [fileEdit(`skills/${name}/${SKILL_FILE}`, text), withFolders(rows, [...foldersOf(rows), `skills/${name}`])];
}

export const newSkillFile = (rows: Row[], folder: string): Edit =>
  fileEdit(freePath(rows, `${folder}/references/notes.md`), "");

/** A skill whose folder is there already is replaced whole. */
export function addSkills(rows: Row[], { skills, files }: ImportedSkills): Edit[] {
  const folders = skills.map(({ folder }) => folder);
  const old = new Map(folders.flatMap((folder) => filesOfSkill(rows, folder)).map((row) => [row.body.path, row]));
  const isMain = ([path]: [string, string]): number => Number(path === `${folders[0]}/${SKILL_FILE}`);
  const written = Object.entries(files)
    .sort((a, b) => isMain(b) - isMain(a))
    .map(([path, source]) => ({
      ...fileEdit(path, source),
      ...(old.has(path) && { id: old.get(path)?.id as string }),
    }));
  const gone = [...old.values()].filter(({ body }) => !Object.hasOwn(files, body.path));
  return [...written, ...gone.map(deletion), withFolders(rows, [...new Set([...foldersOf(rows), ...folders])])];
}

export const deleteSkill = (rows: Row[], folder: string): Edit[] => [
  ...filesOfSkill(rows, folder).map(deletion),
  withFolders(
    rows,
    foldersOf(rows).filter((each) => each !== folder),
  ),
];

/** The folder and the name in SKILL.md change together, since they must be the same. */
export function renameSkill(rows: Row[], folder: string, name: string): Edit[] {
  const next = folder.replace(/[^/]*$/, name);
  // YAML would read some names as a number or a truth value.
  const written = /^(\d|true$|false$|null$)/.test(name) ? `"${name}"` : name;
  const renamed = (source: string): string => {
    const { yaml } = splitSkillFile(source) ?? {};
    return yaml ? source.replace(yaml, () => yaml.replace(/^name:.*/m, `name: ${written}`)) : source;
  };
  const moved = filesOfSkill(rows, folder).map((row): Edit => {
    const { path, source } = row.body;
    return {
      ...row,
      body: {
        path: next + path.slice(folder.length),
        source: path === `${folder}/${SKILL_FILE}` ? renamed(source) : source,
      },
    };
  });
  return [
    ...moved,
    withFolders(
      rows,
      foldersOf(rows).map((each) => (each === folder ? next : each)),
    ),
  ];
}
