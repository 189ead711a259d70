import { Ellipsis, Trash2 } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { Group, Panel, useDefaultLayout } from "react-resizable-panels";
import type { SourceLocation } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { AnnounceLoss } from "@/components/schema/loss";
import { selectOnce } from "@/components/schema/property-list";
import { IconButton } from "@/components/ui/button";
import { CheckedInput } from "@/components/ui/checked-input";
import { Field } from "@/components/ui/inputs";
import { Divider, PaneHeader } from "@/components/ui/layout";
import { Menu, type MenuChoice } from "@/components/ui/menu";
import { Badge } from "@/components/ui/states";
import { labelFault, toolNameFault } from "@/runtime/definition/names";
import { ITEM_NOUNS } from "@/runtime/definition/types";
import { HandlerEditor } from "./handler-editor";
import { deleteRow, type ItemRow, isItemRow, namesOf, renameItem, withFields } from "./item-edits";
import { PromptFields, ResourceFields, ToolFields } from "./item-fields";
import { TextField } from "./text-field";
import { offerUndo, useUndoableEdit } from "./use-undoable-edit";

const DESCRIPTIONS = {
  tools: "What it does and when to use it. The model chooses tools by this.",
  resources: "What it holds.",
  prompts: "What it is for. People see this when they pick a prompt.",
};

interface ItemEditorProps {
  row: ItemRow;
  reveal: SourceLocation | undefined;
  isNew: boolean | undefined;
  actions: MenuChoice[];
}

export function ItemEditor({ row, reveal, isNew, actions }: ItemEditorProps): ReactNode {
  const { store } = useServer();
  const { rows } = useDraft();
  const undoable = useUndoableEdit();
  const { name, title, description } = row.body;
  const noun = ITEM_NOUNS[row.kind];
  const loss = useRef<string>(undefined);
  const announceLoss = (message: string): void => {
    loss.current = message;
  };
  const set = (fields: object): void => {
    if (loss.current) undoable(loss.current, [withFields(row, fields)]);
    else store.edit(withFields(row, fields));
    loss.current = undefined;
  };
  const layout = useDefaultLayout({ id: `mortise-${row.kind}`, storage: localStorage });
  const renamed = (before: string): void =>
    offerUndo(store, `Renamed ${before} to ${name}`, () => {
      const now = store.getState().rows;
      const current = now.filter(isItemRow).find(({ id }) => id === row.id);
      return current ? renameItem(now, current, before) : [];
    });
  const nameFault = (next: string): string | undefined => {
    if (namesOf(rows, row.kind).includes(next)) return `There is already a ${noun} with this name.`;
    if (row.kind !== "tools") return labelFault(next);
    const [fault, joined] = [toolNameFault(next), next.trim().replace(/\s+/g, "_")];
    if (!fault || toolNameFault(joined)) return fault;
    const isFree = joined === name || !namesOf(rows, row.kind).includes(joined);
    return `A name has no spaces.${isFree ? ` Try ${joined}.` : ""}`;
  };
  return (
    <div className="flex h-full flex-col">
      <PaneHeader title={<span className="font-mono">{name}</span>}>
        {row.body.disabled && <Badge tone="warn">Switched off</Badge>}
        <Badge>{row.kind === "resources" && row.body.uriTemplate !== undefined ? "resource template" : noun}</Badge>
        <Menu choices={actions}>
          <IconButton icon={Ellipsis} label={`Actions for this ${noun}`} />
        </Menu>
        <IconButton
          icon={Trash2}
          label={`Delete ${noun}`}
          onClick={() => undoable(`Deleted ${name}`, deleteRow(rows, row))}
        />
      </PaneHeader>
      <Group
        orientation="vertical"
        className="min-h-0 flex-1"
        defaultLayout={layout.defaultLayout}
        onLayoutChanged={layout.onLayoutChanged}
      >
        <Panel id="fields" defaultSize={row.kind === "tools" ? "54%" : "36%"} minSize={80}>
          <div className="h-full space-y-3 overflow-y-auto px-4 py-3">
            <div className="grid grid-cols-2 gap-3">
              <Field label="Name">
                {(id) => (
                  <CheckedInput
                    keepAs="name"
                    id={id}
                    className="font-mono"
                    ref={isNew ? selectOnce : undefined}
                    value={name}
                    fault={nameFault}
                    data-item-name
                    onChanged={isNew ? undefined : renamed}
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
            <AnnounceLoss value={announceLoss}>
              {row.kind === "tools" && <ToolFields row={row} set={set} />}
              {row.kind === "resources" && <ResourceFields row={row} set={set} />}
              {row.kind === "prompts" && <PromptFields row={row} set={set} />}
            </AnnounceLoss>
          </div>
        </Panel>
        <Divider across />
        <Panel id="handler" minSize={120} className="flex flex-col">
          <HandlerEditor row={row} reveal={reveal} />
        </Panel>
      </Group>
    </div>
  );
}
