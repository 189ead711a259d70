import { type ReactNode, useMemo, useState } from "react";
import { Button } from "@/components/ui/button";
import { DialogActions } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/states";
import { aboutTokens } from "@/components/ui/tokens";
import type { Tool } from "@/runtime/definition/types";
import type { Binding } from "./add-tools";
import { type Operation, OperationList } from "./operation-list";
import { SharedInputs, sharedInputs } from "./shared-inputs";

/** More tools than this are not picked to begin with, since each costs the model tokens in every conversation. */
const FEW = 30;

interface OperationPickerProps {
  offered: Operation[];
  warnings: string[];
  /** How many more items the server can take. */
  room: number;
  /** For a newer description: the tools to leave out, and the inputs that the draft already takes from a variable. */
  update?: { present: string[]; bindings: Binding[] };
  busy?: boolean;
  /** It goes at the top of the side panel. */
  children: ReactNode;
  onAdd(tools: Tool[], bindings: Binding[], picked: Operation[]): void;
}

const toolsIn = (operations: Operation[]): Tool[] =>
  operations.flatMap(({ list, item }) => (list === "tools" ? [item as Tool] : []));

export function OperationPicker({
  offered,
  warnings,
  room,
  update,
  busy,
  children,
  onAdd,
}: OperationPickerProps): ReactNode {
  const present = update?.present;
  const operations = useMemo(() => offered.filter(({ id }) => !present?.includes(id)), [offered, present]);
  const [names, setNames] = useState(
    () => new Set(operations.length <= FEW && !update ? operations.map(({ id }) => id) : []),
  );
  const [bindings, setBindings] = useState(update?.bindings ?? []);
  const pick = (some: Operation[], on: boolean): void => {
    const next = new Set(names);
    for (const { id } of some) next[on ? "add" : "delete"](id);
    setNames(next);
  };
  const picked = operations.filter(({ id }) => names.has(id));
  const tools = toolsIn(picked);
  const shared = sharedInputs(toolsIn(offered), tools);
  // What the draft already takes from a variable stays in view, however few of the picked operations have it.
  const inputs = [...new Set([...shared, ...[...(update?.bindings ?? []), ...bindings].map(({ input }) => input)])];
  const notes = warnings.filter((warning) => {
    const subject = /^([\w-]+) \([A-Z]+ /.exec(warning)?.[1];
    return subject === undefined || names.has(subject);
  });
  return (
    <>
      <div className="flex min-h-0 flex-1 gap-5 max-md:flex-col max-md:overflow-y-auto">
        {operations.length > 0 && <OperationList operations={operations} picked={names} onPick={pick} />}
        <aside
          className={`shrink-0 space-y-4 md:overflow-y-auto ${operations.length === 0 ? "w-full" : update ? "md:w-2/5" : "md:w-72"}`}
        >
          {children}
          <SharedInputs
            inputs={tools.length > 0 ? inputs : []}
            bindings={bindings}
            initial={update?.bindings}
            onChange={setBindings}
          />
          {notes.length > 0 && (
            <details open={notes.length <= 5} className="text-warn text-xs">
              <summary>Not carried over: {notes.length}</summary>
              <pre className="wrap-anywhere whitespace-pre-wrap font-sans">{notes.join("\n")}</pre>
            </details>
          )}
        </aside>
      </div>
      {picked.length > room && <Notice tone="bad">This server has room for {room} more items.</Notice>}
      <DialogActions>
        <p role="status" className="flex-1 self-center text-muted">
          {picked.length} of {operations.length} {update && "new "}picked ·{" "}
          {aboutTokens(picked.reduce((sum, { tokens }) => sum + tokens, 0))}
        </p>
        <Button
          variant="primary"
          busy={busy}
          disabled={(picked.length === 0 && !update) || picked.length > room}
          onClick={() => onAdd(tools, bindings, picked)}
        >
          {update ? "Update" : "Add"} {tools.length === picked.length ? "tools" : "items"}
        </Button>
      </DialogActions>
    </>
  );
}
