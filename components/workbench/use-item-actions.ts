import { useServer } from "@/components/draft/draft-context";
import { useUndoable } from "@/components/draft/use-undoable";
import { stillUsedBy } from "@/components/items/dependents";
import { deleteRow, duplicateItem, withFields } from "@/components/items/item-edits";
import type { Selection } from "@/components/items/use-selection";
import type { MenuChoice } from "@/components/ui/menu";
import { partName, type Row } from "@/runtime/definition/rows";
import type { Tool } from "@/runtime/definition/types";
import type { Target } from "@/runtime/references/uses";
import { isItem } from "@/runtime/references/uses";

function targetOf(row: Row): Target | undefined {
  if (row.kind === "files") return { kind: "file", name: row.body.path };
  if (row.kind === "tools") return { kind: "tool", name: row.body.name };
  return row.kind === "resources" && row.body.uri ? { kind: "resource", name: row.body.uri } : undefined;
}

/** Deletes an item or a file, and says what still names it. */
export function useDeleteRow(): (row: Row) => void {
  const { store } = useServer();
  const undoable = useUndoable();
  return (row) => {
    const { rows } = store.getState();
    const edits = deleteRow(rows, row);
    const along = ["test", "eval"]
      .map((noun) => {
        const { length } = edits.filter(({ kind }) => kind === `${noun}s`);
        return length === 0 ? "" : ` and its ${length === 1 ? noun : `${length} ${noun}s`}`;
      })
      .join("");
    // The row itself stays in view, or an import of it could not be resolved.
    const left = rows.filter((each) => each === row || !edits.some(({ id }) => id === each.id));
    undoable(`Deleted ${partName(row)}${along}${stillUsedBy(left, targetOf(row))}`, edits);
  };
}

/** What can be done to the open item, for its menu and for the palette. */
export function useItemActions({ row, select }: Selection): MenuChoice[] {
  const { store } = useServer();
  const undoable = useUndoable();
  const remove = useDeleteRow();
  if (!row || !isItem(row)) return [];
  const { name, disabled, hidden } = row.body;
  const duplicate = (): void => {
    const edits = duplicateItem(store.getState().rows, row);
    undoable(`Duplicated ${name}`, edits);
    select(edits[0]?.id as string, true);
  };
  const toggle = (): void =>
    undoable(`Switched ${name} ${disabled ? "on" : "off"}`, [withFields(row, { disabled: !disabled || undefined })]);
  const { alwaysListed } = row.body as Tool;
  const listing = {
    label: alwaysListed ? "Leave it to search" : "Keep it listed",
    onSelect: () =>
      undoable(`${name} is ${alwaysListed ? "found by search" : "listed"}`, [
        withFields(row, { alwaysListed: !alwaysListed || undefined }),
      ]),
  };
  return [
    { label: "Rename", onSelect: () => document.querySelector<HTMLInputElement>("[data-item-name]")?.select() },
    { label: "Duplicate", onSelect: duplicate },
    {
      label: disabled ? "Switch on" : "Switch off",
      hint: disabled ? undefined : "Keep it, but let nothing use it",
      onSelect: toggle,
    },
    {
      label: hidden ? "Show to clients" : "Hide from clients",
      hint: hidden ? undefined : "Only this server's own handlers can use it",
      onSelect: () =>
        undoable(`${name} is ${hidden ? "shown to" : "hidden from"} clients`, [
          withFields(row, { hidden: !hidden || undefined }),
        ]),
    },
    ...(row.kind === "tools" && store.getState().definition.toolSearch ? [listing] : []),
    { label: "Delete", onSelect: () => remove(row) },
  ];
}
