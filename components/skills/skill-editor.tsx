import { FilePlus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { SourceLocation } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { deletion } from "@/components/draft/edits";
import { namesOf } from "@/components/draft/names";
import { useUndoable } from "@/components/draft/use-undoable";
import { MarkdownView } from "@/components/playground/value-views";
import { IconButton, RemoveButton } from "@/components/ui/button";
import { CheckedInput } from "@/components/ui/checked-input";
import { Field } from "@/components/ui/inputs";
import { PaneHeader } from "@/components/ui/layout";
import { Empty } from "@/components/ui/states";
import { Segments } from "@/components/ui/tabs";
import { FileCode } from "@/components/workbench/file-editor";
import { filePathIssues } from "@/runtime/definition/relations";
import type { Row } from "@/runtime/definition/rows";
import {
  BINARY_ENDING,
  SKILL_FILE,
  skillNameFault,
  skillNameOf,
  splitSkillFile,
} from "@/runtime/definition/skill-files";
import { deleteSkill, newSkillFile, renameSkill } from "./skill-edits";

interface SkillEditorProps {
  row: Row<"files">;
  folder: string;
  reveal: SourceLocation | undefined;
  onAdded(id: string): void;
}

/** One file of a skill. Its SKILL.md stands for the whole skill. */
export function SkillEditor({ row, folder, reveal, onAdded }: SkillEditorProps): ReactNode {
  const [{ store }, { rows }, undoable] = [useServer(), useDraft(), useUndoable()];
  const [mode, setMode] = useState<"Edit" | "Preview">("Edit");
  const { path, source } = row.body;
  const [name, within] = [skillNameOf(folder), path.slice(folder.length + 1)];
  const [isMain, isMarkdown] = [within === SKILL_FILE, /\.md$/i.test(path)];
  const others = namesOf(rows, "files").filter((each) => each !== path);
  const nameFault = (next: string): string | undefined =>
    skillNameFault(next) ??
    (others.some((each) => each.startsWith(`${folder.replace(/[^/]*$/, next)}/`))
      ? "There is already a folder with this name."
      : undefined);
  const pathFault = (next: string): string | undefined =>
    others.includes(`${folder}/${next}`)
      ? "There is already a file with this path."
      : [...filePathIssues([...others, `${folder}/${next}`])][0]?.message;
  const add = (): void => {
    const edit = newSkillFile(rows, folder);
    store.edit(edit);
    onAdded(edit.id);
  };
  const remove = (): void =>
    isMain
      ? undoable(`Deleted the skill ${name}`, deleteSkill(rows, folder))
      : undoable(`Deleted ${within}`, [deletion(row)]);
  return (
    <div className="flex h-full flex-col">
      <PaneHeader title={<span className="font-mono">{`${name}/${within}`}</span>}>
        {isMarkdown && <Segments label="Mode" options={["Edit", "Preview"]} value={mode} onChange={setMode} />}
        <IconButton icon={FilePlus} label="Add a file to this skill" onClick={add} />
        <RemoveButton icon={Trash2} label={isMain ? "Delete skill" : "Delete file"} onRemove={remove} />
      </PaneHeader>
      <Field
        label={isMain ? "Name" : "Path in the skill"}
        hint="Its files are served as they are, and never as templates."
        className="border-b p-4"
      >
        {(id) =>
          isMain ? (
            <CheckedInput
              keepAs="skill"
              id={id}
              className="font-mono"
              value={name}
              fault={nameFault}
              onChange={(next) => store.edit(...renameSkill(rows, folder, next))}
            />
          ) : (
            <CheckedInput
              keepAs="path"
              id={id}
              className="font-mono"
              value={within}
              fault={pathFault}
              onChange={(next) => store.edit({ ...row, body: { source, path: `${folder}/${next}` } })}
            />
          )
        }
      </Field>
      <div className="min-h-0 flex-1">
        {path.endsWith(BINARY_ENDING) ? (
          <Empty title="This is not text">
            It is kept in base64, and served as {within.slice(0, -BINARY_ENDING.length)}. To change it, import the skill
            again.
          </Empty>
        ) : isMarkdown && mode === "Preview" ? (
          <section aria-label="Preview" className="h-full overflow-y-auto p-4">
            <MarkdownView text={splitSkillFile(source)?.body ?? source} />
          </section>
        ) : (
          <FileCode row={row} reveal={reveal} />
        )}
      </div>
    </div>
  );
}
