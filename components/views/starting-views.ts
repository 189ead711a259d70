import { type Edit, newRowId } from "@/components/draft/edits";
import { namesOf } from "@/components/draft/names";
import { freeName } from "@/runtime/definition/names";
import type { Row } from "@/runtime/definition/rows";
import { type Fields, fieldsIn, guessAxes } from "@/runtime/definition/rows-in";
import type { View } from "@/runtime/definition/views";

export const VIEW_CHOICES = { table: "A table", chart: "A chart", tsx: "A React component", html: "An HTML file" };
export type ViewChoice = keyof typeof VIEW_CHOICES;

export const choiceOf = (view: View): ViewChoice =>
  view.type === "code" ? (/\.html?$/.test(view.file) ? "html" : "tsx") : view.type;

const FIRST_COLUMNS = 6;

const component = (tool: string): string => `import type { View } from "mortise";

const Result: View<${JSON.stringify(tool)}> = ({ result, args, callTool, openLink }) => {
  return <pre>{JSON.stringify(result, null, 2)}</pre>;
};

export default Result;
`;

const HTML = `<!doctype html>
<meta charset="utf-8" />
<pre id="result"></pre>
<script>
  mortise.onResult(({ result, args, callTool, openLink }) => {
    document.getElementById("result").textContent = JSON.stringify(result, null, 2);
  });
</script>
`;

/** A view that shows something at once, made from the last result's rows if there are any, and the file that it needs. */
export function startingView(choice: ViewChoice, tool: string, rows: Row[], sample: Fields[]): [View, ...Edit[]] {
  if (choice === "table") {
    const columns = fieldsIn(sample)
      .slice(0, FIRST_COLUMNS)
      .map((field) => ({ field }));
    return [{ type: "table", ...(columns.length > 0 && { columns }) }];
  }
  if (choice === "chart") return [{ type: "chart", ...(sample.length > 0 && guessAxes(sample)) }];
  const stems = namesOf(rows, "files").map((path) => path.replace(/\.\w+$/, "").toLowerCase());
  const stem = `views/${tool.replace(/[^\w-]+/g, "_").toLowerCase()}`;
  const path = `${freeName(stem, stems)}.${choice}`;
  return [
    { type: "code", file: path },
    { id: newRowId(), kind: "files", body: { path, source: choice === "tsx" ? component(tool) : HTML } },
  ];
}
