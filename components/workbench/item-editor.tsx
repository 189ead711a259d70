import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import type { SourceLocation } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { selectOnce } from "@/components/schema/property-list";
import { IconButton } from "@/components/ui/button";
import { CheckedInput, Field } from "@/components/ui/inputs";
import { PaneHeader } from "@/components/ui/layout";
import { Badge } from "@/components/ui/states";
import { labelFault, toolNameFault } from "@/runtime/definition/names";
import { ITEM_NOUNS } from "@/runtime/definition/types";
import { HandlerEditor } from "./handler-editor";
import { deleteRow, type ItemRow, namesOf, renameItem, withFields } from "./item-edits";
import { PromptFields, ResourceFields, ToolFields } from "./item-fields";
import { TextField } from "./text-field";
import { useUndoableEdit } from "./use-undoable-edit";

const DESCRIPTIONS = {
  tools: "What it does and when to use it. The model chooses tools by this.",
  resources: "What it holds.",
  prompts: "What it is for. People see this when they pick a prompt.",
};

interface ItemEditorProps {
  row: ItemRow;
  reveal: SourceLocation | undefined;
  isNew: boolean | undefined;
}

export function ItemEditor({ row, reveal, isNew }: ItemEditorProps): ReactNode {
  const { store } = useServer();
  const { rows } = useDraft();
  const undoable = useUndoableEdit();
  const { name, title, description } = row.body;
  const noun = ITEM_NOUNS[row.kind];
  const set = (fields: object): void => store.edit(withFields(row, fields));
  const nameFault = (next: string): string | undefined => {
    if (namesOf(rows, row.kind).includes(next)) return `There is already a ${noun} with this name.`;
    return row.kind === "tools" ? toolNameFault(next) : labelFault(next);
  };
  return (
    <div className="flex h-full flex-col">
      <PaneHeader title={<span className="font-mono">{name}</span>}>
        <Badge>{"uriTemplate" in row.body ? "resource template" : noun}</Badge>
        <IconButton
          icon={Trash2}
          label={`Delete ${noun}`}
          onClick={() => undoable(`Deleted ${name}`, deleteRow(rows, row))}
        />
      </PaneHeader>
      <div className="max-h-[50%] shrink-0 space-y-3 overflow-y-auto border-b px-4 py-3">
        <div className="grid grid-cols-2 gap-3">
          <Field label="Name">
            {(id) => (
              <CheckedInput
                id={id}
                className="font-mono"
                ref={isNew ? selectOnce : undefined}
                value={name}
                fault={nameFault}
                onChange={(next) => store.edit(...renameItem(rows, row, next))}
              />
            )}
          </Field>
          <TextField
            label="Title"
            placeholder="Optional, for people"
            value={title}
            onChange={(next) => set({ title: next })}
          />
        </div>
        <TextField
          label="Description"
          placeholder={DESCRIPTIONS[row.kind]}
          multiline
          value={description}
          onChange={(next) => set({ description: next })}
        />
        {row.kind === "tools" && <ToolFields row={row} set={set} />}
        {row.kind === "resources" && <ResourceFields row={row} set={set} />}
        {row.kind === "prompts" && <PromptFields row={row} set={set} />}
      </div>
      <HandlerEditor row={row} reveal={reveal} />
    </div>
  );
}
