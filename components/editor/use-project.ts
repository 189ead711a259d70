import { useEffect } from "react";
import { useDraft } from "@/components/draft/draft-context";
import { hunksOf } from "@/components/draft/merge-text";
import { declarations } from "@/runtime/definition/declarations";
import { type Model, type Monaco, useMonaco } from "./monaco";

export const ROOT = "/src/";
const TYPES_DELAY_MS = 120;

/** Only a view runs in a page. */
const VIEW_TYPES = `/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
declare const mortise: import("mortise/authoring").ViewHost<any> & {
  onResult(listener: (props: import("mortise/authoring").ViewProps<any, any, any>) => void): void;
};`;

export const projectPath = (file: string): string => ROOT + file;

/** Line ends are left out of the comparison, because a model has only one kind. */
const sameText = (a: string, b: string): boolean => a === b || a.replaceAll("\r", "") === b.replaceAll("\r", "");

/**
 * The model at a path, made or brought up to date. An update is someone else's edit or part of a rename, which Ctrl+Z must
 * not take back. Monaco cannot undo past an edit without undoing it, so an update ends the model's undo history.
 */
export function syncedModel(monaco: Monaco, path: string, text: string): Model {
  const uri = monaco.Uri.file(path);
  const model = monaco.editor.getModel(uri) ?? monaco.editor.createModel(text, undefined, uri);
  if (sameText(model.getValue(undefined, true), text)) return model;
  // Only the lines that differ are replaced, so that the cursor stays where it is when someone else's edit is merged in.
  const linesOf = (whole: string): string[] =>
    whole
      .replace(/^\uFEFF/, "")
      .replaceAll("\r\n", "\n")
      .split(/(?<=\n)/);
  const operations = hunksOf(linesOf(model.getValue()), linesOf(text)).map(({ start, end, added }) => ({
    range: model.validateRange(new monaco.Range(start + 1, 1, end + 1, 1)),
    text: added.join(""),
  }));
  model.applyEdits(operations);
  const editor = monaco.editor.getEditors().find((each) => each.getModel() === model);
  const view = editor?.saveViewState();
  model.setValue(text);
  editor?.restoreViewState(view ?? null);
  return model;
}

function disposeModels(monaco: Monaco, keep: Set<string>): void {
  for (const model of monaco.editor.getModels()) {
    if (model.uri.path.startsWith(ROOT) && !keep.has(model.uri.path)) model.dispose();
  }
}

const introduced = new WeakSet<Model>();
/** Written into the generated types, because a change there is what makes Monaco check the open file again. */
let introductions = 0;

/** A running TypeScript worker hears of a new model only when it is shown, and until then cannot resolve its import. */
async function introduceModels(monaco: Monaco): Promise<void> {
  const fresh = monaco.editor.getModels().filter((model) => model.uri.path.startsWith(ROOT) && !introduced.has(model));
  if (fresh.length === 0) return;
  try {
    await (await monaco.typescript.getTypeScriptWorker())(...fresh.map(({ uri }) => uri));
    for (const model of fresh) introduced.add(model);
    introductions++;
  } catch {
    // There is no worker yet. It reads every model when it starts.
  }
}

const stemOf = (path: string): string => path.replace(/(\/index)?\.\w+$/, "").replace(/^.*\//, "");

/** The open file, and those that it may import, however indirectly. Matching by name alone errs on the side of too many. */
function reachedFrom(files: Record<string, string>, open: string | undefined): [string, string][] {
  const reached = new Map(Object.entries(files).filter(([path]) => path === open));
  for (const source of reached.values()) {
    const specifiers = [...source.matchAll(/["'](\.\.?(?:\/[^"'\n]*)?)["']/g)].map(
      ([, specifier]) => specifier as string,
    );
    const isNamed = (path: string): boolean =>
      specifiers.some(
        (each) => stemOf(each) === stemOf(path) || (/(\.|\/|index)$/.test(each) && /(^|\/)index\.\w+$/.test(path)),
      );
    if (specifiers.length > 0)
      for (const [path, text] of Object.entries(files)) if (isNamed(path)) reached.set(path, text);
  }
  return [...reached];
}

/** Gives Monaco the files that the open one needs, so that its imports resolve, and the types that the forms imply. */
export function useProject(openFile: string | undefined): void {
  const { data: monaco } = useMonaco();
  const { definition } = useDraft();

  useEffect(() => {
    if (!monaco) return;
    const timer = setTimeout(async () => {
      const { files = {} } = definition;
      disposeModels(monaco, new Set(Object.keys(files).map(projectPath)));
      const reached = reachedFrom(files, openFile);
      for (const [file, source] of reached) {
        // The editor that shows a model keeps it in step itself, and may be a keystroke ahead of this.
        const shown = monaco.editor.getModel(monaco.Uri.file(projectPath(file)))?.isAttachedToEditor();
        if (!shown) syncedModel(monaco, projectPath(file), source);
      }
      await introduceModels(monaco);
      const types = `${declarations(definition, "./authoring")}// ${introductions}\n`;
      const isView =
        definition.tools?.some(({ view }) => view?.type === "code" && view.file === openFile) ||
        /x$/.test(openFile ?? "");
      for (const defaults of [monaco.typescript.typescriptDefaults, monaco.typescript.javascriptDefaults]) {
        defaults.addExtraLib(types, "file:///node_modules/mortise/index.d.ts");
        defaults.addExtraLib(isView ? VIEW_TYPES : "", "file:///view.d.ts");
      }
    }, TYPES_DELAY_MS);
    return () => clearTimeout(timer);
  }, [monaco, definition, openFile]);

  useEffect(() => () => monaco && disposeModels(monaco, new Set()), [monaco]);
}
