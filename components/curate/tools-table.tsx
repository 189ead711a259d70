import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { ofRow, useRename } from "@/components/draft/use-rename";
import { useUndoable } from "@/components/draft/use-undoable";
import { itemNameFault, renameItem, withFields } from "@/components/items/item-edits";
import { CheckedInput } from "@/components/ui/checked-input";
import { Dialog } from "@/components/ui/dialog";
import { Checkbox, Input, Textarea } from "@/components/ui/inputs";
import { LongList } from "@/components/ui/long-list";
import { searchFor } from "@/components/ui/search";
import { Badge } from "@/components/ui/states";
import { Segments } from "@/components/ui/tabs";
import { aboutTokens, tokensIn } from "@/components/ui/tokens";
import { Place } from "@/components/ui/unfinished";
import { listedTool } from "@/runtime/definition/listed-schemas";
import type { Row } from "@/runtime/definition/rows";
import { isListed, type Tool } from "@/runtime/definition/types";

const COLUMNS =
  "grid grid-cols-[2.5rem_1fr_4.5rem] items-start gap-x-3 gap-y-1 px-3 md:grid-cols-[2.5rem_20rem_1fr_4.5rem]";
const ORDERS = ["As listed", "Costliest first"] as const;

const costs = new WeakMap<Tool, number>();

function costOf(tool: Tool): number {
  const cost = costs.get(tool) ?? tokensIn(listedTool(tool));
  costs.set(tool, cost);
  return cost;
}

function ToolLine({ row }: { row: Row<"tools"> }): ReactNode {
  const { store } = useServer();
  const { name, description = "", disabled, hidden } = row.body;
  const renaming = useRename(name, ofRow(row, renameItem));
  return (
    <div className={clsx(COLUMNS, "border-b py-1.5")}>
      <Checkbox
        aria-label={`${name} is on`}
        checked={!disabled}
        onChange={({ target }) => store.edit(withFields(row, { disabled: !target.checked || undefined }))}
      />
      <CheckedInput
        keepAs="name"
        aria-label="Name"
        className={clsx("font-mono", disabled && "text-muted line-through")}
        {...renaming}
        fault={(next) => itemNameFault(store.getState().rows, row, next)}
      />
      <Textarea
        aria-label={`Description of ${name}`}
        rows={1}
        className="max-h-28 max-md:order-last max-md:col-span-2 max-md:col-start-2"
        value={description}
        onChange={({ target }) => store.edit(withFields(row, { description: target.value || undefined }))}
      />
      <span className={clsx("text-right tabular-nums leading-7", disabled && "text-muted")}>
        {hidden ? <Badge>Hidden</Badge> : costOf(row.body).toLocaleString("en")}
      </span>
    </div>
  );
}

export function ToolsTable({ onClose }: { onClose(): void }): ReactNode {
  const { rows } = useDraft();
  const undoable = useUndoable();
  const tools = rows.filter((row) => row.kind === "tools");
  const [[search, order], setView] = useState<[string, (typeof ORDERS)[number]]>(["", "As listed"]);
  // The lines are chosen when the search or the order changes, so that none moves or goes while it is being edited.
  const [ids, setIds] = useState<string[]>();
  const show = (typed: string, sorted: typeof order): void => {
    const found = tools.filter(({ body }) => searchFor(typed)(`${body.name} ${body.description ?? ""}`));
    if (sorted === "Costliest first") found.sort((a, b) => costOf(b.body) - costOf(a.body));
    setView([typed, sorted]);
    setIds(found.map(({ id }) => id));
  };
  const byId = new Map(tools.map((row) => [row.id, row]));
  const lines = ids?.flatMap((id) => byId.get(id) ?? []) ?? tools;
  const listed = tools.filter(({ body }) => isListed(body));
  const switchAll = (on: boolean): void => {
    const changed = lines.filter(({ body }) => Boolean(body.disabled) === on);
    const message = `Switched ${changed.length} ${changed.length === 1 ? "tool" : "tools"} ${on ? "on" : "off"}`;
    undoable(
      message,
      changed.map((row) => withFields(row, { disabled: !on || undefined })),
    );
  };
  return (
    <Dialog
      title="All tools"
      lead="The model reads every tool that is on, in every conversation."
      wide="window"
      sticky
      onClose={onClose}
    >
      <div className="flex flex-wrap items-center gap-2">
        <Input
          type="search"
          aria-label="Search tools"
          placeholder="Search…"
          className="min-w-40 flex-1"
          value={search}
          onChange={({ target }) => show(target.value, order)}
        />
        <Segments label="Order" options={ORDERS} value={order} onChange={(next) => show(search, next)} />
      </div>
      <div className="flex min-h-0 flex-1 flex-col rounded-lg border">
        <div className={clsx(COLUMNS, "items-center border-b font-medium text-muted text-xs leading-7")}>
          <Checkbox
            aria-label={`All ${lines.length} are on`}
            checked={lines.length > 0 && lines.every(({ body }) => !body.disabled)}
            onChange={({ target }) => switchAll(target.checked)}
          >
            On
          </Checkbox>
          <span>Name</span>
          <span className="max-md:hidden">Description</span>
          <span className="text-right">Tokens</span>
        </div>
        <LongList label="Tools" lines={lines} keyOf={({ id }) => id} height={41} className="flex-1">
          {(row) => (
            <Place name={row.id}>
              <Place name="table">
                <ToolLine row={row} />
              </Place>
            </Place>
          )}
        </LongList>
      </div>
      <p role="status" className="text-muted">
        Clients see {listed.length} of {tools.length} ·{" "}
        {aboutTokens(listed.reduce((sum, { body }) => sum + costOf(body), 0))}
      </p>
    </Dialog>
  );
}
