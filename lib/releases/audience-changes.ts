import { type Issue, pointer } from "@/runtime/definition/json";
import {
  type Definition,
  ITEM_LISTS,
  ITEM_NOUNS,
  type Item,
  type ItemList,
  type Resource,
  type Tool,
} from "@/runtime/definition/types";

/** An item is followed through a rename by a former name, its address or what it runs. */
function successorOf(before: Item, items: Item[]): Item | undefined {
  const address = (item: Item): string | undefined => (item as Resource).uri ?? (item as Resource).uriTemplate;
  return (
    items.find((item) => item.name === before.name || (item as Tool).aliases?.includes(before.name)) ??
    items.find((item) => address(item) !== undefined && address(item) === address(before)) ??
    items.find((item) => JSON.stringify(item.handler) === JSON.stringify(before.handler))
  );
}

function change({ groups: was }: Item, { groups: now }: Item): string | undefined {
  if (!was) return now && `is now limited to ${now.join(", ")}, so other people, and keys that do not name it, lose it`;
  if (!now) return `was limited to ${was.join(", ")}, and is now open to everyone who can call the server`;
  const [added, lost] = [now.filter((each) => !was.includes(each)), was.filter((each) => !now.includes(each))];
  const parts = [
    added.length > 0 && `is now also open to ${added.join(", ")}`,
    lost.length > 0 && `is no longer open to ${lost.join(", ")}`,
  ];
  return parts.filter(Boolean).join(", and ") || undefined;
}

/** A limited item has gone, and may have come back under a name that cannot be followed. */
function replacements(list: ItemList, gone: Item, before: Item[], items: Item[]): Issue[] {
  const had = new Set(before.map(({ name }) => name));
  const open = items.filter(({ name, groups, disabled }) => !groups && !disabled && !had.has(name));
  if (open.length === 0) return [];
  const names = `${open[0]?.name}${open.length > 1 ? ` and ${open.length - 1} more are` : " is"}`;
  const message = `The ${ITEM_NOUNS[list]} ${gone.name} was limited to ${gone.groups?.join(", ")} and is gone. ${names} new, and open to everyone who can call the server.`;
  return [{ path: pointer(list, items.indexOf(open[0] as Item), "groups"), message }];
}

/** The items that other people can use once `next` has replaced `live`. */
export function audienceChanges(live: Definition, next: Definition): Issue[] {
  return ITEM_LISTS.flatMap((list) => {
    const items: Item[] = next[list] ?? [];
    return (live[list] ?? []).flatMap((before: Item) => {
      // Only the loss of a limit is worth a search for a renamed item.
      const after = before.groups ? successorOf(before, items) : items.find(({ name }) => name === before.name);
      if (before.groups && !after) return replacements(list, before, live[list] ?? [], items);
      const words = after && !after.disabled && change(before, after);
      if (!after || !words) return [];
      return [
        {
          path: pointer(list, items.indexOf(after), "groups"),
          message: `The ${list.slice(0, -1)} ${after.name} ${words}.`,
        },
      ];
    });
  });
}
