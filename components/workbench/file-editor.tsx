import { Trash2 } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useProblems } from "@/components/api/server-data";
import type { SourceLocation } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { namesOf } from "@/components/draft/names";
import { ofRow, useRename } from "@/components/draft/use-rename";
import { CodeEditor } from "@/components/editor/code-editor";
import { FormatButton } from "@/components/editor/format-button";
import { projectPath } from "@/components/editor/use-project";
import { renameFile } from "@/components/items/item-edits";
import { selectOnce } from "@/components/schema/property-list";
import { RemoveButton } from "@/components/ui/button";
import { CheckedInput } from "@/components/ui/checked-input";
import { Field } from "@/components/ui/inputs";
import { PaneHeader } from "@/components/ui/layout";
import { filePathIssues } from "@/runtime/definition/relations";
import type { Row } from "@/runtime/definition/rows";
import { useDeleteRow } from "./use-item-actions";

interface FileProps {
  row: Row<"files">;
  reveal: SourceLocation | undefined;
}

/** A file in Monaco, with its build errors underlined. */
export function FileCode({ row, reveal }: FileProps): ReactNode {
  const { store } = useServer();
  const problems = useProblems();
  const { path, source } = row.body;
  const markers = useMemo(
    () =>
      problems.flatMap(({ location, message, severity }) =>
        location?.file === path ? [{ ...location, message, severity }] : [],
      ),
    [problems, path],
  );
  return (
    <CodeEditor
      label="Code"
      path={projectPath(path)}
      subject={row.id}
      value={source}
      markers={markers}
      reveal={reveal?.file === path ? reveal : undefined}
      onChange={(text) => store.edit({ ...row, body: { path, source: text } })}
    />
  );
}

export function FileEditor({ row, reveal, isNew }: FileProps & { isNew: boolean | undefined }): ReactNode {
  const { rows } = useDraft();
  const remove = useDeleteRow();
  const { path } = row.body;
  const renaming = useRename(path, ofRow(row, renameFile));
  const pathFault = (next: string): string | undefined => {
    const others = namesOf(rows, "files").filter((each) => each !== path);
    if (others.includes(next)) return "There is already a file with this path.";
    return [...filePathIssues([...others, next])][0]?.message;
  };
  return (
    <div className="flex h-full flex-col">
      <PaneHeader title={<span className="font-mono">{path}</span>}>
        <FormatButton />
        <RemoveButton icon={Trash2} label="Delete file" onRemove={() => remove(row)} />
      </PaneHeader>
      <Field
        label="Path"
        hint="Handlers import it by a relative path. Their imports follow a rename."
        className="border-b p-4"
      >
        {(id) => (
          <CheckedInput
            keepAs="path"
            id={id}
            className="font-mono"
            ref={isNew ? selectOnce : undefined}
            {...renaming}
            fault={pathFault}
          />
        )}
      </Field>
      <div className="min-h-0 flex-1">
        <FileCode row={row} reveal={reveal} />
      </div>
    </div>
  );
}
