import { type ReactNode, useMemo } from "react";
import { ResultView } from "@/components/results/result-view";
import { Notice } from "@/components/ui/states";
import { Segments } from "@/components/ui/tabs";
import { tokensIn } from "@/components/ui/tokens";
import { useStored } from "@/components/ui/use-stored";
import type { Content } from "@/runtime/definition/authoring";
import type { JsonObject } from "@/runtime/definition/json";
import { rowsIn } from "@/runtime/definition/rows-in";
import { asData, observe } from "@/runtime/definition/saved-test";
import { MarkdownView, TableView, TreeView } from "./value-views";

type View = "View" | "Raw" | "Tree" | "Table" | "Markdown";

export const valueOfResult = (result: JsonObject): unknown => asData(observe(result).value);

function hostNotes({ content, structuredContent }: JsonObject): string[] {
  const texts = ((content ?? []) as Content[]).flatMap((block) => (block.type === "text" ? [block.text] : []));
  const tokens = tokensIn(structuredContent ?? texts.join(""));
  const hidden =
    structuredContent !== undefined &&
    texts.some((text) => text !== structuredContent && text !== JSON.stringify(structuredContent));
  return [
    tokens > 10_000 &&
      `This is about ${tokens.toLocaleString("en")} tokens. Claude Code warns at 10,000, and cuts a result at 25,000.`,
    hidden && "Claude Code shows the model only the structured content, and not this text.",
  ].filter((note) => note !== false);
}

/** A result, in whichever of the views that suit it was last chosen for this item. */
export function ResultPane({
  result,
  rowId,
  preview,
}: {
  result: JsonObject;
  rowId: string;
  preview?: ReactNode;
}): ReactNode {
  const [chosen, choose] = useStored<View>(`view:${rowId}`, "View");
  const value = useMemo(() => valueOfResult(result), [result]);
  // Several blocks, or an image, are best seen as they are.
  const isData =
    typeof value === "object" && value !== null && value !== (result.content ?? result.contents ?? result.messages);
  const rows = isData ? rowsIn(value) : undefined;
  const looksFormatted = typeof value === "string" && /^(#+|[-*>]|\d+\.) |\*\*|`|\]\(|\|.*\|/m.test(value);
  const views = (
    [
      Boolean(preview) && "View",
      "Raw",
      isData && "Tree",
      Boolean(rows?.length) && "Table",
      looksFormatted && "Markdown",
    ] as const
  ).filter((view) => typeof view === "string");
  const view = views.includes(chosen) ? chosen : "Raw";
  return (
    <>
      {views.length > 1 && (
        <div className="flex">
          <Segments label="Result view" options={views} value={view} onChange={choose} />
        </div>
      )}
      {hostNotes(result).map((note) => (
        <Notice key={note} tone="warn">
          {note}
        </Notice>
      ))}
      {view === "View" && preview}
      {view === "Raw" && <ResultView result={result} />}
      {view === "Tree" && <TreeView value={value as object} />}
      {view === "Table" && <TableView rows={rows as JsonObject[]} />}
      {view === "Markdown" && <MarkdownView text={value as string} />}
    </>
  );
}
