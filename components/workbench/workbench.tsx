"use client";

import { Hammer } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useRef, useState } from "react";
import { Group, Panel, useDefaultLayout } from "react-resizable-panels";
import { ToolsTable } from "@/components/curate/tools-table";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { EditorsOnly } from "@/components/draft/editors-only";
import { handlerFileRow } from "@/components/draft/edits";
import { formatOpenFile } from "@/components/editor/format-button";
import { useMonaco } from "@/components/editor/monaco";
import { useDefinitionOpener } from "@/components/editor/use-definition-opener";
import { useProject } from "@/components/editor/use-project";
import { CurlDialog } from "@/components/import/curl-dialog";
import { OpenApiDialog } from "@/components/import/openapi-dialog";
import { addItem, type NewItem } from "@/components/items/item-edits";
import { type Selection, useSelection } from "@/components/items/use-selection";
import { McpDialog } from "@/components/mcp/mcp-dialog";
import { PackagesDialog } from "@/components/packages/packages-dialog";
import { usePackageTypes } from "@/components/packages/use-package-types";
import { useScreenCommands } from "@/components/palette/commands";
import { ModelView } from "@/components/problems/model-view";
import { ProblemList } from "@/components/problems/problem-list";
import { SkillDialog } from "@/components/skills/skill-dialog";
import { SkillEditor } from "@/components/skills/skill-editor";
import { DatabaseDialog } from "@/components/sql/database-dialog";
import { Button } from "@/components/ui/button";
import { Divider } from "@/components/ui/layout";
import type { MenuChoice } from "@/components/ui/menu";
import { Empty } from "@/components/ui/states";
import { Place } from "@/components/ui/unfinished";
import { partName } from "@/runtime/definition/rows";
import { skillFolderOf } from "@/runtime/definition/skill-files";
import { isItem } from "@/runtime/references/uses";
import { AboutEditor } from "./about-editor";
import { ADDITIONS, type Addition, DIALOG_NAMES } from "./additions";
import { FileEditor } from "./file-editor";
import { ItemEditor } from "./item-editor";
import { PlaygroundPane } from "./playground-pane";
import { Sidebar } from "./sidebar";
import { useItemActions } from "./use-item-actions";

const DIALOGS = {
  curl: CurlDialog,
  openapi: OpenApiDialog,
  database: DatabaseDialog,
  mcp: McpDialog,
  packages: PackagesDialog,
  model: ModelView,
  table: ToolsTable,
  skill: SkillDialog,
};

function Middle({
  selection,
  skill,
  actions,
  onAdd,
}: {
  selection: Selection;
  /** The folder of the skill that the open file belongs to. */
  skill: string | undefined;
  actions: MenuChoice[];
  onAdd(what: Addition): void;
}): ReactNode {
  const { row, reveal, isNew } = selection;
  if (row?.kind === "head") return <AboutEditor />;
  if (row?.kind === "files" && skill)
    return <SkillEditor key={row.id} row={row} folder={skill} reveal={reveal} onAdded={selection.select} />;
  if (row?.kind === "files") return <FileEditor key={row.id} row={row} reveal={reveal} isNew={isNew} />;
  if (row && isItem(row))
    return (
      <ItemEditor key={row.id} row={row} reveal={reveal} isNew={isNew} actions={actions} onShow={selection.show} />
    );
  return (
    <Empty icon={Hammer} title="Add your first tool">
      A tool is something that the model can do. Name it, list its inputs and write a few lines of TypeScript.
      <Button variant="primary" className="mt-2" onClick={() => onAdd("tool")}>
        Add a tool
      </Button>
      <div className="flex flex-wrap justify-center">
        <Button variant="quiet" onClick={() => onAdd("curl")}>
          From curl
        </Button>
        <Button variant="quiet" onClick={() => onAdd("openapi")}>
          From OpenAPI
        </Button>
        <Button variant="quiet" onClick={() => onAdd("database")}>
          From a database
        </Button>
        <Button variant="quiet" onClick={() => onAdd("mcp")}>
          From an MCP server
        </Button>
      </div>
    </Empty>
  );
}

export function Workbench(): ReactNode {
  const { name, store, canEdit } = useServer();
  const { rows, definition } = useDraft();
  const selection = useSelection();
  const layout = useDefaultLayout({ id: "mortise-workbench", storage: localStorage });
  const params = useSearchParams();
  const [dialog, setDialog] = useState(() => DIALOG_NAMES.find((each) => each === params.get("open")));
  const OpenDialog = dialog && DIALOGS[dialog];
  const { row } = selection;
  const openFile = (row && isItem(row) ? handlerFileRow(rows, row.body) : row?.kind === "files" ? row : undefined)?.body
    .path;
  const skill = row?.kind === "files" ? skillFolderOf(definition, row.body.path) : undefined;
  const actions = useItemActions(selection);
  const { data: monaco } = useMonaco();
  useProject(openFile);
  useDefinitionOpener(selection.show);
  usePackageTypes();

  // While a shared file is open, the playground stays on the last item, so that the file can be tried through it.
  // A view's file is tried through its tool.
  const [lastItemId, setLastItemId] = useState<string>();
  if (selection.row && isItem(selection.row) && selection.row.id !== lastItemId) setLastItemId(selection.row.id);
  const viewing = rows.find(
    (each) => each.kind === "tools" && each.body.view?.type === "code" && each.body.view.file === openFile,
  );
  const playing = rows.filter(isItem).find(({ id }) => id === (viewing?.id ?? lastItemId));

  const add = (what: Addition): void => {
    if (what in DIALOGS) return setDialog(what as keyof typeof DIALOGS);
    const edits = addItem(rows, what as NewItem, name);
    store.edit(...edits);
    selection.select(edits[0]?.id as string, true);
  };
  const close = (): void => {
    setDialog(undefined);
    if (location.search) history.replaceState(null, "", location.pathname);
  };
  const editor = useRef<HTMLElement>(null);
  const run = (): void => document.querySelector<HTMLFormElement>('form[aria-label="Arguments"]')?.requestSubmit();
  useScreenCommands({
    open(id) {
      selection.select(id);
      editor.current?.focus();
    },
    commands: !canEdit
      ? []
      : [
          ...(playing ? [{ label: "Run", hint: playing.body.name, onSelect: run }] : []),
          ...actions.map((action) => ({ ...action, hint: row && partName(row) })),
          ...(openFile ? [{ label: "Format the code", onSelect: () => formatOpenFile(monaco) }] : []),
          ...Object.entries(ADDITIONS).flatMap(([group, choices]) =>
            choices.map(({ what, label, hint }) => ({
              label: group === "tools" ? `Add a tool: ${label}` : `Add a ${label.toLowerCase()}`,
              hint,
              onSelect: () => add(what),
            })),
          ),
          { label: "All tools", hint: "Rename, describe and switch off many at once", onSelect: () => add("table") },
          { label: "What the model sees", onSelect: () => add("model") },
          { label: "Packages", onSelect: () => add("packages") },
        ],
  });
  return (
    <Group className="min-w-[880px]" defaultLayout={layout.defaultLayout} onLayoutChanged={layout.onLayoutChanged}>
      <Panel id="items" defaultSize="16%" minSize={190} maxSize="30%">
        <Sidebar selection={selection} onAdd={add} />
        {OpenDialog && <OpenDialog onClose={close} onAdded={(id) => selection.select(id)} />}
      </Panel>
      <Divider />
      <Panel id="editor" defaultSize="53%" minSize={420}>
        <section ref={editor} tabIndex={-1} aria-label="Editor" className="flex h-full flex-col outline-none">
          <div className="min-h-0 flex-1">
            <EditorsOnly>
              <Place name={row?.id ?? ""}>
                <Middle selection={selection} skill={skill} actions={actions} onAdd={add} />
              </Place>
            </EditorsOnly>
          </div>
          <ProblemList selection={selection} onPackages={() => setDialog("packages")} />
        </section>
      </Panel>
      <Divider />
      <Panel id="playground" defaultSize="31%" minSize={260}>
        <section aria-label="Playground" className="flex h-full flex-col bg-panel">
          <PlaygroundPane skill={skill} row={playing} onShow={selection.show} />
        </section>
      </Panel>
    </Group>
  );
}
