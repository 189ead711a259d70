import { type ReactNode, useMemo, useState } from "react";
import type { ListedItem, McpImport, McpUpdate } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { useUndoable } from "@/components/draft/use-undoable";
import { type Binding, bindInputs, fixedInAll } from "@/components/import/add-tools";
import type { Operation } from "@/components/import/operation-list";
import { OperationPicker } from "@/components/import/operation-picker";
import { ChangedItems, shown } from "@/components/import/update-review";
import { TextBlock } from "@/components/results/result-view";
import { Checkbox } from "@/components/ui/inputs";
import { tokensIn } from "@/components/ui/tokens";
import { pointerSegments } from "@/runtime/definition/json";
import { limits } from "@/runtime/definition/limits";
import { listedTool } from "@/runtime/definition/listed-schemas";
import type { Row } from "@/runtime/definition/rows";
import { ITEM_NOUNS, itemsOf, type Resource, type Tool } from "@/runtime/definition/types";
import { additions, rowNamed, updates } from "./mcp-edits";

const TAGS = { tools: "Tools", resources: "Resources", prompts: "Prompts" };

const operationOf = ({ list, item }: ListedItem): Operation => ({
  id: list === "tools" ? item.name : `${list} ${item.name}`,
  list,
  item,
  request: (item as Resource).uri ?? (item as Resource).uriTemplate ?? "",
  tags: [TAGS[list]],
  tokens: list === "tools" ? tokensIn(listedTool(item as Tool)) : 0,
});

interface ChangesProps {
  update: McpUpdate;
  compared: Row[];
  deleting: boolean;
  onDeleting(deleting: boolean): void;
}

function Changes({ update: { changed, removed }, compared, deleting, onDeleting }: ChangesProps): ReactNode {
  const differences = changed
    .map(({ list, item }) => ({
      subject: `${ITEM_NOUNS[list]} ${item.name}`,
      before: shown(rowNamed(compared, list, item.name)?.body),
      after: shown(item),
    }))
    .filter(({ before, after }) => before !== after);
  const kept = changed.flatMap(({ item, kept: paths }) =>
    paths.map((path) => `${pointerSegments(path).at(-1)} of ${item.name}`),
  );
  return (
    <>
      <ChangedItems differences={differences} kept={kept} noun="items" />
      {removed.length > 0 && (
        <Checkbox checked={deleting} onChange={({ target }) => onDeleting(target.checked)}>
          Delete what it no longer lists: {removed.map(({ name }) => name).join(", ")}
        </Checkbox>
      )}
    </>
  );
}

interface McpPickerProps {
  imported: McpImport;
  onAdded?(rowId: string): void;
  onClose(): void;
}

export function McpPicker({
  imported: { api, items, warnings, update, instructions },
  onAdded,
  onClose,
}: McpPickerProps): ReactNode {
  const [{ store }, { definition }, undoable] = [useServer(), useDraft(), useUndoable()];
  const [compared] = useState(() => store.getState().rows);
  const [deleting, setDeleting] = useState(false);
  const [withInstructions, setWithInstructions] = useState(false);
  const offered = useMemo(() => items.map(operationOf), [items]);
  const [updating] = useState(() => {
    const wrapped = definition.tools?.filter(({ handler }) => handler.type === "mcp" && handler.api === api);
    return update && { present: [], bindings: fixedInAll(wrapped ?? []) };
  });
  const apply = (tools: Tool[], bindings: Binding[], picked: Operation[]): void => {
    const { rows, definition: draft } = store.getState();
    const bound = bindInputs({ ...draft, tools }, bindings);
    const all = [
      ...(bound.tools ?? []).map((item) => ({ list: "tools" as const, item })),
      ...picked.filter(({ list }) => list !== "tools"),
    ];
    const added = additions(rows, api, all);
    const edit = (): void => {
      store.edit(...(update ? updates(rows, compared, update, deleting) : []), ...added);
      if (bound.env?.length !== (draft.env?.length ?? 0)) store.editHead({ env: bound.env });
      if (withInstructions)
        store.editHead({ instructions: [draft.instructions, instructions].filter(Boolean).join("\n\n") });
    };
    if (update) undoable(`Updated the items of ${api}`, edit);
    else edit();
    onClose();
    if (added[0]) onAdded?.(added[0].id);
  };
  return (
    <OperationPicker
      offered={offered}
      warnings={warnings}
      room={limits.items - itemsOf(definition).length}
      update={updating}
      onAdd={apply}
    >
      {update && <Changes update={update} compared={compared} deleting={deleting} onDeleting={setDeleting} />}
      {instructions && !update && (
        <div>
          <Checkbox checked={withInstructions} onChange={({ target }) => setWithInstructions(target.checked)}>
            Add its instructions to this server's
          </Checkbox>
          <details className="text-muted text-xs">
            <summary>Read them</summary>
            <TextBlock text={instructions} />
          </details>
        </div>
      )}
    </OperationPicker>
  );
}
