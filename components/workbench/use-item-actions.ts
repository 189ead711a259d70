import { useServer } from "@/components/draft/draft-context";
import type { MenuChoice } from "@/components/ui/menu";
import { deleteRow, duplicateItem, isItemRow, withFields } from "./item-edits";
import type { Selection } from "./use-selection";
import { useUndoableEdit } from "./use-undoable-edit";

/** What can be done to the open item, for its menu and for the palette. */
export function useItemActions({ row, select }: Selection): MenuChoice[] {
  const { store } = useServer();
  const undoable = useUndoableEdit();
  if (!row || !isItemRow(row)) return [];
  const { name, disabled } = row.body;
  const duplicate = (): void => {
    const edits = duplicateItem(store.getState().rows, row);
    undoable(`Duplicated ${name}`, edits);
    select(edits[0]?.id as string, true);
  };
  const toggle = (): void =>
    undoable(`Switched ${name} ${disabled ? "on" : "off"}`, [withFields(row, { disabled: !disabled || undefined })]);
  return [
    { label: "Rename", onSelect: () => document.querySelector<HTMLInputElement>("[data-item-name]")?.select() },
    { label: "Duplicate", onSelect: duplicate },
    {
      label: disabled ? "Switch on" : "Switch off",
      hint: disabled ? undefined : "Keep it, but hide it from clients",
      onSelect: toggle,
    },
    { label: "Delete", onSelect: () => undoable(`Deleted ${name}`, deleteRow(store.getState().rows, row)) },
  ];
}
