import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type * as MonacoApi from "monaco-editor";
import { isDark, onThemeChange } from "@/components/ui/theme";

export type Monaco = typeof MonacoApi;
export type Model = MonacoApi.editor.ITextModel;

const RETRY_MS = 2_000;

// Node's own types are several megabytes, so its modules and globals are declared without detail.
const NODE_TYPES = `declare module "node:*";
declare const Buffer: any;
declare const process: { env: Record<string, string | undefined> };
declare const require: (id: string) => any;`;

function followTheme({ editor }: Monaco): void {
  const colors = (background: string, line: string): Record<string, string> => ({
    "editor.background": background,
    "editor.lineHighlightBackground": line,
    "editor.lineHighlightBorder": "#00000000",
  });
  // Monaco's own colour for SQL's operators is too faint on white.
  const rules = [{ token: "operator.sql", foreground: "566573" }];
  editor.defineTheme("light", { base: "vs", inherit: true, rules, colors: colors("#ffffff", "#f8f8fa") });
  // Monaco's own greens and reds leave strings too faint to read.
  const differences = {
    "diffEditor.insertedLineBackground": "#2ea04318",
    "diffEditor.insertedTextBackground": "#2ea04328",
    "diffEditor.removedLineBackground": "#f8514918",
    "diffEditor.removedTextBackground": "#f8514928",
  };
  editor.defineTheme("dark", {
    base: "vs-dark",
    inherit: true,
    rules: [],
    colors: { ...colors("#111214", "#1c1d21"), ...differences },
  });
  const apply = (): void => editor.setTheme(isDark() ? "dark" : "light");
  onThemeChange(apply);
  apply();
}

function configureTypeScript({ typescript }: Monaco, authoring: string): void {
  for (const defaults of [typescript.typescriptDefaults, typescript.javascriptDefaults]) {
    defaults.setCompilerOptions({
      target: typescript.ScriptTarget.ESNext,
      module: typescript.ModuleKind.ESNext,
      // TypeScript's "bundler", which reads a package's `exports`. Monaco's own list lacks it.
      moduleResolution: 100 as MonacoApi.typescript.ModuleResolutionKind,
      skipLibCheck: true,
      lib: ["esnext", "webworker", "webworker.iterable", "webworker.asynciterable"],
      strict: true,
      // A handler without types is fine, and should not be covered in red.
      noImplicitAny: false,
      useUnknownInCatchVariables: false,
      allowJs: true,
      allowNonTsExtensions: true,
      allowImportingTsExtensions: true,
      esModuleInterop: true,
      jsx: typescript.JsxEmit.ReactJSX,
      noEmit: true,
    });
    defaults.setEagerModelSync(true);
    defaults.setDiagnosticsOptions({ onlyVisible: true, noSuggestionDiagnostics: true });
    defaults.addExtraLib(authoring, "file:///node_modules/mortise/authoring.ts");
    const data = ["json", "txt", "md", "sql", "html", "csv", "css", "svg"].map(
      (extension) => `declare module "*.${extension}";`,
    );
    defaults.addExtraLib([NODE_TYPES, ...data].join("\n"), "file:///globals.d.ts");
  }
}

/** Monaco does not try again for a worker that failed to load, so it gets none until one has. */
function loadedWorker(url: string): Promise<Worker> {
  return new Promise((resolve) => {
    const worker = new Worker(url);
    worker.onerror = () => {
      worker.terminate();
      setTimeout(() => resolve(loadedWorker(url)), RETRY_MS);
    };
    worker.onmessage = () => resolve(Object.assign(worker, { onmessage: null, onerror: null }));
  });
}

async function load(): Promise<Monaco> {
  self.MonacoEnvironment = {
    getWorker(_id, label) {
      const worker = label === "json" ? "json" : /^(typescript|javascript)$/.test(label) ? "ts" : "editor";
      return loadedWorker(`/monaco/${worker}.worker.js`);
    },
  };
  const styles = Object.assign(document.createElement("link"), { rel: "stylesheet", href: "/monaco/editor.css" });
  const url = "/monaco/editor.js";
  const [monaco, authoring] = await Promise.all([
    import(/* turbopackIgnore: true */ url) as Promise<Monaco>,
    fetch("/monaco/authoring.txt").then((response) => response.text()),
    new Promise((resolve) => document.head.appendChild(styles).addEventListener("load", resolve)),
    // Monaco measures its font once, so the font must be there first.
    document.fonts.load(`13px ${editorFont()}`),
  ]);
  followTheme(monaco);
  configureTypeScript(monaco, authoring);
  // On Linux, Monaco's own key is the one that opens the browser's developer tools.
  monaco.editor.addKeybindingRule({
    keybinding: monaco.KeyMod.Shift | monaco.KeyMod.Alt | monaco.KeyCode.KeyF,
    command: "editor.action.formatDocument",
  });
  return monaco;
}

export function editorFont(): string {
  return getComputedStyle(document.documentElement).getPropertyValue("--font-geist-mono");
}

/** Monaco is served by the studio itself, from public/monaco, and loaded once. */
export function useMonaco(): UseQueryResult<Monaco> {
  return useQuery({
    queryKey: ["/monaco"],
    queryFn: load,
    staleTime: "static",
    gcTime: Number.POSITIVE_INFINITY,
    structuralSharing: false,
  });
}
