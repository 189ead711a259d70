import { Ellipsis, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { Group, Panel, useDefaultLayout } from "react-resizable-panels";
import type { SourceLocation } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import type { ItemRow } from "@/components/draft/edits";
import { ofRow, useRename } from "@/components/draft/use-rename";
import { itemNameFault, renameItem, withFields } from "@/components/items/item-edits";
import { selectOnce } from "@/components/schema/property-list";
import { IconButton, RemoveButton } from "@/components/ui/button";
import { CheckedInput } from "@/components/ui/checked-input";
import { Field } from "@/components/ui/inputs";
import { Divider, PaneHeader } from "@/components/ui/layout";
import { Menu, type MenuChoice } from "@/components/ui/menu";
import { Badge } from "@/components/ui/states";
import { ViewFields } from "@/components/views/view-fields";
import { ITEM_NOUNS } from "@/runtime/definition/types";
import { More } from "./detail-fields";
import { GroupsField } from "./groups-field";
import { HandlerEditor } from "./handler-editor";
import { PromptFields, ResourceFields, ToolFields } from "./item-fields";
import { TextField } from "./text-field";
import { useDeleteRow } from "./use-item-actions";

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
  onShow(location: SourceLocation): void;
}

export function ItemEditor({ row, reveal, isNew, actions, onShow }: ItemEditorProps): ReactNode {
  const { store } = useServer();
  const { rows } = useDraft();
  const remove = useDeleteRow();
  const { name, title, description } = row.body;
  const noun = ITEM_NOUNS[row.kind];
  const set = (fields: object): void => store.edit(withFields(row, fields));
  const layout = useDefaultLayout({ id: `mortise-${row.kind}`, storage: localStorage });
  const renaming = useRename(name, ofRow(row, renameItem));
  return (
    <div className="flex h-full flex-col">
      <PaneHeader title={<span className="font-mono">{name}</span>}>
        {row.body.disabled && <Badge tone="warn">Switched off</Badge>}
        {row.body.hidden && <Badge tone="warn">Hidden from clients</Badge>}
        {row.body.groups && <Badge>Some groups</Badge>}
        <Badge>{row.kind === "resources" && row.body.uriTemplate !== undefined ? "resource template" : noun}</Badge>
        <Menu choices={actions}>
          <IconButton icon={Ellipsis} label={`Actions for this ${noun}`} />
        </Menu>
        <RemoveButton icon={Trash2} label={`Delete ${noun}`} onRemove={() => remove(row)} />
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
                    {...renaming}
                    fault={(next) => itemNameFault(rows, row, next)}
                    data-item-name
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
            {row.kind === "tools" && (
              <More summary={row.body.view ? `View: ${row.body.view.type}` : "View"}>
                <ViewFields row={row} onOpen={(file) => onShow({ file, line: 1, column: 1 })} />
              </More>
            )}
            {row.kind === "resources" && <ResourceFields row={row} set={set} />}
            {row.kind === "prompts" && <PromptFields row={row} set={set} />}
            <GroupsField groups={row.body.groups} onChange={(groups) => set({ groups })} />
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
