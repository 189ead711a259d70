import { ListChecks } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ItemRow } from "@/components/draft/edits";
import { useUndoable } from "@/components/draft/use-undoable";
import { useSetHandler } from "@/components/items/use-set-handler";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/states";
import { isObject } from "@/runtime/definition/json";
import { limitsItself } from "@/runtime/definition/sql";
import type { Handler } from "@/runtime/definition/types";
import { FieldsDialog } from "./fields-dialog";
import type { LastAnswer } from "./last-answer";
import { guessPaging } from "./paging-guess";

interface OffersProps {
  row: ItemRow;
  /** What the run gave, and what the API answered in it. */
  value: unknown;
  answer: LastAnswer | undefined;
}

function missingPaging(handler: Handler, { value, answer }: OffersProps): object | undefined {
  if (handler.type === "http") return answer && !handler.paging ? guessPaging(handler, answer) : undefined;
  if (handler.type !== "sql" || handler.paging || handler.write || handler.query === undefined) return undefined;
  return isObject(value) && value.truncated === true && !limitsItself(handler.query) ? { type: "offset" } : undefined;
}

/** What a run of the draft shows could be better: a list that has more pages, or an answer that could be trimmed. */
export function Offers(props: OffersProps): ReactNode {
  const { row, answer } = props;
  const { name, handler } = row.body;
  const [set, undoable] = [useSetHandler(row), useUndoable()];
  const [choosing, setChoosing] = useState(false);
  const paging = row.kind === "tools" && missingPaging(handler, props);
  const canTrim = handler.type === "http" || (handler.type === "mcp" && row.kind === "tools");
  const hasFields = canTrim && [answer?.json].flat(3).some(isObject);
  return (
    <>
      {paging && (
        <Notice tone="warn">
          <div className="flex flex-wrap items-center justify-between gap-2">
            There are more pages, and the model is not given them.
            <Button
              className="text-ink"
              onClick={() => undoable(`${name} is paged. Run it again to see.`, () => set({ paging }))}
            >
              Turn on paging
            </Button>
          </div>
        </Notice>
      )}
      {hasFields && (
        <Button icon={ListChecks} className="mr-2" onClick={() => setChoosing(true)}>
          Choose fields
        </Button>
      )}
      {choosing && canTrim && (
        <FieldsDialog
          answer={answer?.json}
          select={handler.select}
          onKeep={(select) => undoable(`Changed what ${name} keeps. Run it again to see.`, () => set({ select }))}
          onClose={() => setChoosing(false)}
        />
      )}
    </>
  );
}
