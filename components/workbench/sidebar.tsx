import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { Eye, Info, Package, Plus, Table2 } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { useProblems } from "@/components/api/server-data";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { EditorsOnly } from "@/components/draft/editors-only";
import { listedRows, rowFinder, rowHref } from "@/components/items/links";
import type { Selection } from "@/components/items/use-selection";
import { usePackages } from "@/components/packages/use-packages";
import { SeverityIcon } from "@/components/problems/severity-icon";
import { filesOfSkill, foldersOf } from "@/components/skills/skill-edits";
import { IconButton } from "@/components/ui/button";
import { Input } from "@/components/ui/inputs";
import { Menu } from "@/components/ui/menu";
import { partName, type Row } from "@/runtime/definition/rows";
import { SKILL_FILE, skillFolderOf, skillNameOf } from "@/runtime/definition/skill-files";
import { isItem } from "@/runtime/references/uses";
import { ADDITIONS, type Addition } from "./additions";

type Group = keyof typeof ADDITIONS | "skills";

const GROUPS: Group[] = ["tools", "resources", "prompts", "skills", "files"];

const LINE = "flex h-7 w-full items-center gap-1.5 rounded-md px-2";

function RowLink({ row, selection, children }: { row: Row; selection: Selection; children: ReactNode }): ReactNode {
  const current = row.id === selection.row?.id;
  return (
    <a
      href={rowHref(useServer().name, row)}
      aria-current={current ? "page" : undefined}
      className={clsx(LINE, current ? "bg-accent/12 text-accent" : "hover:bg-hover")}
      onClick={(event) => {
        if (event.metaKey || event.ctrlKey || event.shiftKey) return;
        event.preventDefault();
        selection.select(row.id);
      }}
    >
      {children}
    </a>
  );
}

function Heading({ group, onAdd }: { group: Group; onAdd(what: Addition): void }): ReactNode {
  const offered = group === "skills" ? ADDITIONS.resources.filter(({ what }) => what === "skill") : ADDITIONS[group];
  const choices = offered.map(({ what, ...choice }) => ({ ...choice, onSelect: () => onAdd(what) }));
  const tools = useDraft().definition.tools?.length ?? 0;
  const label = `Add ${group.slice(0, -1)}`;
  return (
    <div className="flex h-8 items-center justify-between pt-2 pl-2">
      <h2 className="font-medium text-[11px] text-muted uppercase tracking-wider">{group}</h2>
      {group === "tools" && tools > 1 && (
        <IconButton icon={Table2} label="All tools" className="ml-auto" onClick={() => onAdd("table")} />
      )}
      {choices.length > 1 ? (
        <Menu choices={choices}>
          <IconButton icon={Plus} label={label} />
        </Menu>
      ) : (
        <IconButton icon={Plus} label={label} onClick={choices[0]?.onSelect} />
      )}
    </div>
  );
}

export function Sidebar({ selection, onAdd }: { selection: Selection; onAdd(what: Addition): void }): ReactNode {
  const { rows, definition } = useDraft();
  const [filter, setFilter] = useState("");
  const installing = usePackages().data?.installing;
  const problems = useProblems();
  const severities = useMemo(() => {
    const find = rowFinder(rows);
    return new Map(problems.toReversed().map(({ path, severity }) => [find(path)?.id, severity]));
  }, [rows, problems]);
  const matching = listedRows(rows).filter((row) => partName(row).toLowerCase().includes(filter.toLowerCase()));
  const folderOf = (row: Row): string | undefined =>
    row.kind === "files" ? skillFolderOf(definition, row.body.path) : undefined;
  const ofSkills = foldersOf(rows).flatMap((folder) => filesOfSkill(matching, folder));
  // Most servers have no skill, and so no heading for them.
  const lines = GROUPS.flatMap((group): (Group | Row)[] => {
    if (group === "skills") return definition.skills?.length ? [group, ...new Set(ofSkills)] : [];
    return [group, ...matching.filter((row) => row.kind === group && !folderOf(row))];
  });
  const labelOf = (row: Row): string => {
    const folder = folderOf(row);
    const within = folder && partName(row).slice(folder.length + 1);
    if (!folder || !within) return partName(row);
    return within === SKILL_FILE ? skillNameOf(folder) : `\u00a0\u00a0${within.replace(/\.base64$/, "")}`;
  };
  const keyOf = (line: Group | Row | undefined): string => (typeof line === "string" ? line : (line?.id ?? ""));

  // Only the lines in view are drawn, so that a thousand cost what five do.
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    getItemKey: (index) => keyOf(lines[index]),
    estimateSize: (index) => (typeof lines[index] === "string" ? 32 : 28),
    overscan: 10,
  });
  const openId = selection.row?.id;
  const reveal = useEffectEvent((id: string | undefined) => {
    const index = lines.findIndex((line) => keyOf(line) === id);
    if (index !== -1) list.scrollToIndex(index);
  });
  useEffect(() => reveal(openId), [openId]);

  const add = (what: Addition): void => {
    setFilter("");
    onAdd(what);
  };
  const step = (by: number): void => {
    const items = lines.filter((line) => typeof line !== "string");
    const next = items[items.findIndex(({ id }) => id === openId) + by];
    if (next) selection.select(next.id);
  };
  return (
    <nav aria-label="Items" className="flex h-full flex-col bg-panel">
      <div className="px-2 pt-2">
        <Input
          type="search"
          aria-label="Filter"
          placeholder="Filter…"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
          onKeyDown={(event) => {
            if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
            event.preventDefault();
            step(event.key === "ArrowDown" ? 1 : -1);
          }}
        />
      </div>
      <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto px-2 pb-2">
        <div className="relative" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ key, index, start }) => {
            const line = lines[index] as Group | Row;
            const isOff = typeof line !== "string" && isItem(line) && line.body.disabled;
            return (
              <div key={key} className="absolute inset-x-0" style={{ top: start }}>
                {typeof line === "string" ? (
                  <EditorsOnly>
                    <Heading group={line} onAdd={add} />
                  </EditorsOnly>
                ) : (
                  <RowLink row={line} selection={selection}>
                    <span className={clsx("flex-1 truncate font-mono text-xs", isOff && "text-muted line-through")}>
                      {labelOf(line)}
                    </span>
                    {isOff && <span className="text-muted text-xs">off</span>}
                    {!isOff && isItem(line) && line.body.hidden && <span className="text-muted text-xs">hidden</span>}
                    {severities.has(line.id) && <SeverityIcon severity={severities.get(line.id) ?? "error"} />}
                  </RowLink>
                )}
              </div>
            );
          })}
        </div>
      </div>
      <div className="whitespace-nowrap border-t p-2">
        <button type="button" className={clsx(LINE, "hover:bg-hover")} onClick={() => onAdd("model")}>
          <Eye size={14} className="shrink-0" /> <span className="truncate">What the model sees</span>
        </button>
        <button type="button" className={clsx(LINE, "hover:bg-hover")} onClick={() => onAdd("packages")}>
          <Package size={14} /> Packages
          <span className="ml-auto text-muted text-xs">
            {installing ? "Installing…" : Object.keys(definition.dependencies ?? {}).length || ""}
          </span>
        </button>
        <RowLink row={rows.find(({ kind }) => kind === "head") as Row} selection={selection}>
          <Info size={14} /> About this server
        </RowLink>
      </div>
    </nav>
  );
}
