"use client";

import { Hammer, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Group, Panel, useDefaultLayout } from "react-resizable-panels";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { useProject } from "@/components/editor/use-project";
import { CurlDialog } from "@/components/import/curl-dialog";
import { OpenApiDialog } from "@/components/import/openapi-dialog";
import { PackagesDialog } from "@/components/packages/packages-dialog";
import { usePackageTypes } from "@/components/packages/use-package-types";
import { Playground } from "@/components/playground/playground";
import { DatabaseDialog } from "@/components/sql/database-dialog";
import { Button } from "@/components/ui/button";
import { Divider, PaneHeader } from "@/components/ui/layout";
import { Empty } from "@/components/ui/states";
import { AboutEditor } from "./about-editor";
import { FileEditor } from "./file-editor";
import { ItemEditor } from "./item-editor";
import { addItem, isItemRow, type NewItem } from "./item-edits";
import { ProblemList } from "./problem-list";
import { type Addition, Sidebar } from "./sidebar";
import { type Selection, useSelection } from "./use-selection";

const DIALOGS = { curl: CurlDialog, openapi: OpenApiDialog, database: DatabaseDialog, packages: PackagesDialog };

function Middle({ selection, onAdd }: { selection: Selection; onAdd(what: Addition): void }): ReactNode {
  const { row, reveal, isNew } = selection;
  if (row?.kind === "head") return <AboutEditor />;
  if (row?.kind === "files") return <FileEditor key={row.id} row={row} reveal={reveal} isNew={isNew} />;
  if (row && isItemRow(row)) return <ItemEditor key={row.id} row={row} reveal={reveal} isNew={isNew} />;
  return (
    <Empty icon={Hammer} title="Add your first tool">
      A tool is something that the model can do. Name it, list its inputs and write a few lines of TypeScript.
      <Button variant="primary" className="mt-2" onClick={() => onAdd("tool")}>
        Add a tool
      </Button>
      <div className="flex">
        <Button variant="quiet" onClick={() => onAdd("curl")}>
          From curl
        </Button>
        <Button variant="quiet" onClick={() => onAdd("openapi")}>
          From OpenAPI
        </Button>
        <Button variant="quiet" onClick={() => onAdd("database")}>
          From a database
        </Button>
      </div>
    </Empty>
  );
}

export function Workbench(): ReactNode {
  const { name, store } = useServer();
  const { rows } = useDraft();
  const selection = useSelection();
  const layout = useDefaultLayout({ id: "mortise-workbench", storage: localStorage });
  const [dialog, setDialog] = useState<keyof typeof DIALOGS>();
  const OpenDialog = dialog && DIALOGS[dialog];
  useProject();
  usePackageTypes();

  // While a shared file is open, the playground stays on the last item, so that the file can be tried through it.
  const [lastItemId, setLastItemId] = useState<string>();
  if (selection.row && isItemRow(selection.row) && selection.row.id !== lastItemId) setLastItemId(selection.row.id);
  const playing = rows.filter(isItemRow).find(({ id }) => id === lastItemId);

  const add = (what: Addition): void => {
    if (what in DIALOGS) return setDialog(what as keyof typeof DIALOGS);
    const edits = addItem(rows, what as NewItem, name);
    store.edit(...edits);
    selection.select(edits[0]?.id as string, true);
  };
  return (
    <Group defaultLayout={layout.defaultLayout} onLayoutChanged={layout.onLayoutChanged}>
      <Panel id="items" defaultSize="16%" minSize={170} maxSize="30%">
        <Sidebar selection={selection} onAdd={add} />
        {OpenDialog && <OpenDialog onClose={() => setDialog(undefined)} onAdded={(id) => selection.select(id)} />}
      </Panel>
      <Divider />
      <Panel id="editor" defaultSize="53%" minSize={420}>
        <section aria-label="Editor" className="flex h-full flex-col">
          <div className="min-h-0 flex-1">
            <Middle selection={selection} onAdd={add} />
          </div>
          <ProblemList selection={selection} onPackages={() => setDialog("packages")} />
        </section>
      </Panel>
      <Divider />
      <Panel id="playground" defaultSize="31%" minSize={260}>
        <section aria-label="Playground" className="flex h-full flex-col bg-panel">
          {playing ? (
            <Playground key={playing.id} row={playing} onShow={selection.show} />
          ) : (
            <>
              <PaneHeader title="Playground" />
              <Empty icon={Play} title="Nothing to run yet">
                Open a tool, a resource or a prompt, and try it here as a real MCP client would.
              </Empty>
            </>
          )}
        </section>
      </Panel>
    </Group>
  );
}
