import { Check, Target as TargetIcon } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import type { SourceLocation } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { newRowId } from "@/components/draft/edits";
import type { Target } from "@/components/playground/mcp-client";
import { MarkdownView } from "@/components/playground/value-views";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/states";
import { type Eval, evalKey, MOST_EVALS, MOST_PROMPT_CHARACTERS } from "@/runtime/definition/evals";
import { CallCard } from "./call-card";
import type { Conversation } from "./conversation";
import { evalOf, isAnswered, type Turn } from "./transcript";

interface TurnViewProps {
  turn: Turn;
  isLast: boolean;
  asking: Conversation["asking"];
  target: Target;
  onShow(location: SourceLocation): void;
}

function SaveAsEval({ made }: { made: Eval }): ReactNode {
  const { evals = [] } = useDraft().definition;
  const { store } = useServer();
  const isSaved = evals.some((each) => evalKey(each) === evalKey(made));
  const isTooMuch = evals.length >= MOST_EVALS || made.prompt.length > MOST_PROMPT_CHARACTERS;
  const meaning = `This prompt alone should call ${made.tool ?? "no tool"}.`;
  return (
    <Button
      variant="quiet"
      className="-ml-2.5 text-xs"
      icon={isSaved ? Check : TargetIcon}
      disabled={isSaved || isTooMuch}
      title={isTooMuch ? "A server can have 500 evals, each with a prompt of up to 10,000 characters." : meaning}
      onClick={() => store.edit({ id: newRowId(), kind: "evals", body: made })}
    >
      {isSaved ? "Saved as an eval, under Tests" : "Save as eval"}
    </Button>
  );
}

export function TurnView({ turn, isLast, asking, target, onShow }: TurnViewProps): ReactNode {
  const made = evalOf(turn);
  return (
    <li className="space-y-2">
      <p className="wrap-anywhere ml-auto w-fit max-w-[90%] whitespace-pre-wrap rounded-lg bg-hover px-3 py-1.5">
        {turn.prompt}
      </p>
      {turn.answers.map(({ text, calls, cutShort }, step) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the list only grows
        <Fragment key={step}>
          {text && <MarkdownView text={text} />}
          {calls.map((call) => (
            <CallCard
              key={call.id}
              call={call}
              target={target}
              decide={asking?.call === call ? asking.decide : undefined}
              onShow={onShow}
            />
          ))}
          {cutShort && <Notice tone="warn">{cutShort}</Notice>}
        </Fragment>
      ))}
      {!isLast && !isAnswered(turn) && <p className="text-muted text-xs">It got no answer, and is not sent again.</p>}
      {made && <SaveAsEval made={made} />}
    </li>
  );
}
