import { useEffect } from "react";
import { useDraft } from "@/components/draft/draft-context";
import { declarations } from "@/runtime/definition/declarations";
import { type Model, type Monaco, useMonaco } from "./monaco";

const ROOT = "/src/";
const TYPES_DELAY_MS = 120;

export const projectPath = (file: string): string => ROOT + file;

/** Line ends are left out of the comparison, because a model has only one kind. */
const sameText = (a: string, b: string): boolean => a === b || a.replaceAll("\r", "") === b.replaceAll("\r", "");

/** The model at a path, made or brought up to date. An update can be undone. */
export function syncedModel(monaco: Monaco, path: string, text: string): Model {
  const uri = monaco.Uri.file(path);
  const model = monaco.editor.getModel(uri) ?? monaco.editor.createModel(text, undefined, uri);
  if (!sameText(model.getValue(undefined, true), text)) {
    model.pushEditOperations(null, [{ range: model.getFullModelRange(), text }], () => null);
  }
  return model;
}

function disposeModels(monaco: Monaco, keep: Set<string>): void {
  for (const model of monaco.editor.getModels()) {
    if (model.uri.path.startsWith(ROOT) && !keep.has(model.uri.path)) model.dispose();
  }
}

/** Gives Monaco the draft's files, so that imports resolve, and the types that the forms imply. */
export function useProject(): void {
  const { data: monaco } = useMonaco();
  const { definition } = useDraft();

  useEffect(() => {
    if (!monaco) return;
    const timer = setTimeout(() => {
      const files = Object.entries(definition.files ?? {});
      disposeModels(monaco, new Set(files.map(([file]) => projectPath(file))));
      for (const [file, source] of files) {
        // The editor that shows a model keeps it in step itself, and may be a keystroke ahead of this.
        const shown = monaco.editor.getModel(monaco.Uri.file(projectPath(file)))?.isAttachedToEditor();
        if (!shown) syncedModel(monaco, projectPath(file), source);
      }
      const types = declarations(definition, "./authoring");
      for (const defaults of [monaco.typescript.typescriptDefaults, monaco.typescript.javascriptDefaults]) {
        defaults.addExtraLib(types, "file:///node_modules/mortise/index.d.ts");
      }
    }, TYPES_DELAY_MS);
    return () => clearTimeout(timer);
  }, [monaco, definition]);

  useEffect(() => () => monaco && disposeModels(monaco, new Set()), [monaco]);
}
