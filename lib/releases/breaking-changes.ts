import { type Issue, pointer } from "@/runtime/definition/json";
import { listedInputs, listedOutputs, pagingOf } from "@/runtime/definition/listed-schemas";
import {
  type Definition,
  ITEM_LISTS,
  ITEM_NOUNS,
  type Item,
  type ItemList,
  isListed,
  type JsonSchema,
  onlyListed,
  type Resource,
  type Tool,
} from "@/runtime/definition/types";
import { SEARCH_TOOLS } from "@/runtime/search/search-tools";
import { ignoredInputs, loosenedOutputs, lostOutputs, narrowedInputs } from "./schema-changes";

/** Callers know a resource by its address, whatever its variables are called, and anything else by its name. */
function identity(item: Item): string {
  const { uri, uriTemplate } = item as Resource;
  return uri ?? uriTemplate?.replace(/\{[?&][^}]*\}/g, "").replace(/\{([+#./;]?)[^}]*\}/g, "{$1}") ?? item.name;
}

export interface Breakage extends Issue {
  /** The names by which it has been called. A resource has none, since the log has its URIs. */
  names: string[];
  /** A person is asked about it, and a script is only warned. Scripts that publish such a change have always passed. */
  onlyWarns?: boolean;
}

const queryVariables = ({ uriTemplate = "" }: Resource): string[] =>
  [...uriTemplate.matchAll(/\{[?&]([^}]*)\}/g)].flatMap(([, names = ""]) =>
    names.split(",").map((name) => name.replace(/[*:].*/, "")),
  );

/** A polled tool lists no output schema, and its result is held to one all the same. */
const resultSchema = (tool: Tool): JsonSchema | undefined => listedOutputs({ ...tool, task: undefined });

const needsTasks = ({ task }: Tool): boolean => Boolean(task?.required && !task.poll);

/** Changes after which old calls still go through, and may not do what they did. */
function quietChanges(list: ItemList, old: Item, item: Item): string[] {
  if (list === "resources")
    return queryVariables(old as Resource)
      .filter((name) => !queryVariables(item as Resource).includes(name))
      .map((name) => `the variable "${name}" was removed or renamed, so what callers send for it is ignored`);
  const [was, tool] = [old, item] as [Tool, Tool];
  const asks = was.confirm === undefined && tool.confirm !== undefined;
  return [
    ...ignoredInputs(listedInputs(old), listedInputs(item)),
    ...loosenedOutputs(resultSchema(was), resultSchema(tool)),
    ...(!pagingOf(old) === !pagingOf(item)
      ? []
      : [`paging was turned ${pagingOf(item) ? "on" : "off"}, so its result has another shape`]),
    ...(tool.task?.poll && !was.task?.poll
      ? ["polling was turned on, so a slow call gives an id in place of its result"]
      : []),
    ...(needsTasks(tool) && !needsTasks(was)
      ? ["it runs only as a task now, so most clients can no longer call it"]
      : []),
    ...(asks ? ["a confirmation was added, so a client that cannot ask its person can no longer call it"] : []),
  ];
}

/** What would stop working for someone who calls `live` today. */
export function breakingChanges(live: Definition, draft: Definition): Breakage[] {
  const message = `Tool search was switched off, so ${SEARCH_TOOLS.join(", ")} are gone.`;
  const search = live.toolSearch && !draft.toolSearch ? [{ path: "/toolSearch", message, names: SEARCH_TOOLS }] : [];
  return [...search, ...itemBreakages(live, draft)];
}

function itemBreakages(live: Definition, draft: Definition): Breakage[] {
  return ITEM_LISTS.flatMap((list) => {
    const items: Item[] = draft[list] ?? [];
    const aliases = items.flatMap((item, index) =>
      ((item as Tool).aliases ?? []).map((alias) => [alias, index] as const),
    );
    const indexes = new Map([...aliases, ...items.map((item, index) => [identity(item), index] as const)]);
    return (onlyListed(live)[list] ?? []).flatMap((old): Breakage[] => {
      const index = indexes.get(identity(old));
      const subject = `${ITEM_NOUNS[list]} ${old.name}`;
      const oldAliases = (old as Tool).aliases ?? [];
      const names = list === "resources" ? [] : [old.name, ...oldAliases];
      if (index === undefined) {
        const fate = list === "resources" ? "removed or has a new URI" : "removed or renamed";
        return [{ path: pointer(list), message: `The ${subject} was ${fate}.`, names }];
      }
      const [item, path] = [items[index] as Item, pointer(list, index)];
      if (!isListed(item))
        return [{ path, message: `The ${subject} was ${item.disabled ? "switched off" : "hidden"}.`, names }];
      const quiet = quietChanges(list, old, item).map((change) => ({
        path,
        message: `In the ${subject}, ${change}.`,
        names,
        onlyWarns: true,
      }));
      if (list === "resources") return quiet;
      const changes = [
        ...narrowedInputs(listedInputs(old), listedInputs(item)),
        ...lostOutputs(resultSchema(old as Tool), resultSchema(item as Tool)),
      ];
      return [
        ...changes.map((change) => ({ path, message: `In the ${subject}, ${change}.`, names })),
        ...oldAliases
          .filter((alias) => !indexes.has(alias))
          .map((alias) => ({ path, message: `The ${subject} no longer answers to ${alias}.`, names: [alias] })),
        ...quiet,
      ];
    });
  });
}
