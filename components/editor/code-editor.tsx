import type { editor } from "monaco-editor";
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import type { SourceLocation } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { Loaded } from "@/components/ui/states";
import { editorFont, type Monaco, useMonaco } from "./monaco";
import { syncedModel } from "./use-project";

export interface Marker extends SourceLocation {
  message: string;
  severity: "error" | "warning";
}

interface CodeEditorProps {
  label: string;
  /** Names the model, whose extension chooses the language. The model keeps its undo history when hidden. */
  path: string;
  /** What is edited, if that can get another path. The cursor then stays where it is. */
  subject?: string;
  value: string;
  onChange(value: string): void;
  markers?: Marker[];
  /** The cursor goes there whenever this is a new object. */
  reveal?: SourceLocation;
}

export const OPTIONS: editor.IStandaloneEditorConstructionOptions = {
  automaticLayout: true,
  fixedOverflowWidgets: true,
  minimap: { enabled: false },
  stickyScroll: { enabled: false },
  scrollBeyondLastLine: false,
  scrollbar: { verticalScrollbarSize: 8, horizontalScrollbarSize: 8, alwaysConsumeMouseWheel: false },
  overviewRulerBorder: false,
  fontSize: 13,
  lineHeight: 20,
  lineNumbersMinChars: 3,
  padding: { top: 10, bottom: 10 },
  tabSize: 2,
  renderFinalNewline: "on",
  detectIndentation: false,
  // With it, a paste lands a moment later, so a quick Run misses it and a quick keystroke cancels it.
  pasteAs: { enabled: false },
};

function Editor({
  monaco,
  label,
  path,
  subject,
  value,
  onChange,
  markers,
  reveal,
}: CodeEditorProps & { monaco: Monaco }): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const [instance, setInstance] = useState<editor.IStandaloneCodeEditor>();
  const syncing = useRef(false);
  const shown = useRef(subject);
  const changed = useEffectEvent(onChange);

  useEffect(() => {
    const created = monaco.editor.create(host.current as HTMLElement, {
      ...OPTIONS,
      model: null,
      fontFamily: editorFont(),
    });
    created.onDidChangeModelContent(() => {
      if (!syncing.current) changed(created.getValue({ preserveBOM: true, lineEnding: "" }));
    });
    setInstance(created);
    return () => created.dispose();
  }, [monaco]);

  // Before the next keystroke can come, or an old `value` would overwrite it.
  useLayoutEffect(() => {
    if (!instance) return;
    syncing.current = true;
    const model = syncedModel(monaco, path, value);
    const former = instance.getModel();
    const isMoved = former && former !== model && subject !== undefined && subject === shown.current;
    // The former model takes the new text first, which carries the cursor past lines that the move has changed.
    if (isMoved) syncedModel(monaco, former.uri.path, value);
    syncing.current = false;
    shown.current = subject;
    const view = isMoved ? instance.saveViewState() : null;
    if (former !== model) instance.setModel(model);
    if (view) instance.restoreViewState(view);
  }, [monaco, instance, path, subject, value]);

  const { canEdit } = useServer();
  useEffect(() => instance?.updateOptions({ ariaLabel: label, readOnly: !canEdit }), [instance, label, canEdit]);

  useEffect(() => {
    const model = instance && monaco.editor.getModel(monaco.Uri.file(path));
    if (!model || !markers) return;
    const data = markers.map(({ line, column, message, severity }) => ({
      severity: monaco.MarkerSeverity[severity === "error" ? "Error" : "Warning"],
      message,
      ...{ startLineNumber: line, startColumn: column, endLineNumber: line, endColumn: column },
    }));
    monaco.editor.setModelMarkers(model, "build", data);
  }, [monaco, instance, path, markers]);

  useEffect(() => {
    if (!instance || !reveal) return;
    instance.setPosition({ lineNumber: reveal.line, column: reveal.column });
    instance.revealLineInCenterIfOutsideViewport(reveal.line);
    instance.focus();
    const range = new monaco.Range(reveal.line, 1, reveal.line, 1);
    const highlight = instance.createDecorationsCollection([
      { range, options: { isWholeLine: true, className: "bg-accent/15" } },
    ]);
    const untilEdited = instance.onDidChangeModelContent(() => highlight.clear());
    return () => {
      untilEdited.dispose();
      highlight.clear();
    };
  }, [monaco, instance, reveal]);

  return <div ref={host} data-editor={label} className="size-full" />;
}

export function CodeEditor(props: CodeEditorProps): ReactNode {
  return <Loaded query={useMonaco()}>{(monaco) => <Editor monaco={monaco} {...props} />}</Loaded>;
}
