import { type ReactNode, useState } from "react";
import type { OpenApiImport } from "@/components/api/types";
import { Checkbox, Input, Select } from "@/components/ui/inputs";
import { LongList } from "@/components/ui/long-list";
import { searchFor } from "@/components/ui/search";
import { Empty } from "@/components/ui/states";
import { Segments } from "@/components/ui/tabs";
import { tokensIn } from "@/components/ui/tokens";
import { listedTool } from "@/runtime/definition/listed-schemas";
import type { HttpHandler, Item, ItemList } from "@/runtime/definition/types";

export interface Operation {
  /** It is a tool's name. Another kind of item has its list before that. */
  id: string;
  list: ItemList;
  item: Item;
  /** Such as "GET /pets/{id}". */
  request: string;
  tags: string[];
  tokens: number;
}

interface Group {
  tag: string;
  operations: Operation[];
}

export function operationsIn({ definition, tags }: OpenApiImport): Operation[] {
  return (definition.tools ?? []).map((tool, index) => {
    const { method, url } = tool.handler as HttpHandler;
    const request = `${method} ${url.replace(/\{\{args\.(.*?)\}\}/g, "{$1}")}`;
    return {
      id: tool.name,
      list: "tools",
      item: tool,
      request,
      tags: tags[index] ?? [],
      tokens: tokensIn(listedTool(tool)),
    };
  });
}

interface OperationListProps {
  operations: Operation[];
  /** They are by their ids. */
  picked: ReadonlySet<string>;
  onPick(operations: Operation[], on: boolean): void;
}

const VIEWS = ["All", "Picked"] as const;

/** A description's operations, under their tags. One with several tags is under its first, unless another is chosen. */
export function OperationList({ operations, picked, onPick }: OperationListProps): ReactNode {
  const [[search, tag, view], setFilter] = useState<[string, string, (typeof VIEWS)[number]]>(["", "", "All"]);
  const [matches, isPicked] = [searchFor(search), ({ id }: Operation): boolean => picked.has(id)];
  const shown = operations.filter(
    (each) =>
      (!tag || each.tags.includes(tag)) &&
      (view === "All" || isPicked(each)) &&
      matches(`${each.item.name} ${each.request} ${each.item.description} ${each.tags.join(" ")}`),
  );
  const tagOf = (each: Operation): string => tag || (each.tags[0] ?? "");
  const tags = [...new Set(shown.map(tagOf))];
  // Where the tags are kinds of item, the tools stay first.
  const lines = (operations.every(({ list }) => list === "tools") ? tags.sort() : tags).flatMap(
    (name): (Group | Operation)[] => {
      const members = shown.filter((each) => tagOf(each) === name);
      return [{ tag: name, operations: members }, ...members];
    },
  );
  const all = (some: Operation[], label: ReactNode, className?: string): ReactNode => (
    <Checkbox
      className={className}
      checked={some.length > 0 && some.every(isPicked)}
      onChange={({ target }) => onPick(some, target.checked)}
    >
      {label}
    </Checkbox>
  );
  return (
    <div className="flex min-h-72 min-w-0 flex-1 flex-col gap-2">
      <div className="flex flex-wrap items-center gap-2">
        <Input
          type="search"
          aria-label="Search operations"
          placeholder="Search names, paths and summaries…"
          className="min-w-48 flex-1"
          value={search}
          onChange={({ target }) => setFilter([target.value, tag, view])}
        />
        <Select
          aria-label="Tag"
          className="w-40"
          value={tag}
          onChange={({ target }) => setFilter([search, target.value, view])}
        >
          <option value="">All tags</option>
          {[...new Set(operations.flatMap(({ tags }) => tags))].sort().map((each) => (
            <option key={each}>{each}</option>
          ))}
        </Select>
        <Segments
          label="Operations to show"
          options={VIEWS}
          value={view}
          onChange={(next) => setFilter(next === "Picked" ? ["", "", next] : [search, tag, next])}
        />
        {all(shown, `All ${shown.length}`)}
      </div>
      {shown.length === 0 ? (
        <div className="flex-1 rounded-lg border">
          <Empty title={view === "Picked" && picked.size === 0 ? "Nothing is picked yet" : "No operation matches"} />
        </div>
      ) : (
        <LongList
          key={`${search} ${tag} ${view}`}
          label="Operations"
          lines={lines}
          keyOf={(line) => ("item" in line ? line.id : `# ${line.tag}`)}
          height={29}
          className="flex-1 basis-0 rounded-lg border"
        >
          {(line) =>
            "item" in line ? (
              <Checkbox
                title={line.item.description}
                className="w-full border-b px-3 hover:bg-hover max-md:flex-wrap max-md:gap-y-0 max-md:py-1"
                checked={isPicked(line)}
                onChange={({ target }) => onPick([line], target.checked)}
              >
                <span className="min-w-0 flex-2 truncate font-mono text-xs">{line.item.name}</span>
                <span className="min-w-0 flex-3 truncate max-md:order-last max-md:basis-full max-md:pl-5">
                  {line.item.description?.split("\n")[0]}
                </span>
                <span className="min-w-0 flex-3 truncate font-mono text-muted text-xs max-xl:hidden">
                  {line.request}
                </span>
                <span
                  title="Tokens that it costs in every conversation"
                  className="w-10 shrink-0 text-right text-muted text-xs tabular-nums"
                >
                  {line.tokens}
                </span>
              </Checkbox>
            ) : (
              all(
                line.operations,
                <>
                  {line.tag}
                  <span className="font-normal text-muted text-xs">
                    {line.operations.filter(isPicked).length} of {line.operations.length}
                  </span>
                </>,
                "w-full border-b bg-panel px-3 font-semibold",
              )
            )
          }
        </LongList>
      )}
    </div>
  );
}
