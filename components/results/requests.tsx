import type { ReactNode } from "react";
import type { CallEntry, Step, UpstreamExchange } from "@/components/api/types";
import { Badge } from "@/components/ui/states";
import { aboutTokens } from "@/components/ui/tokens";
import type { Content } from "@/runtime/definition/authoring";
import type { JsonObject } from "@/runtime/definition/json";
import { formatDuration } from "./outcomes";
import { indented, TextBlock } from "./result-view";

const tokens = (characters: number): string => aboutTokens(Math.ceil(characters / 4));

function Labelled({ label, text }: { label: string; text: string | undefined }): ReactNode {
  return text ? (
    <section aria-label={label} className="min-w-0">
      <h4 className="text-muted text-xs">{label}</h4>
      <TextBlock text={indented(text)} />
    </section>
  ) : null;
}

function Exchange({
  exchange: { method, url, headers, body, durationMs, response },
  open,
}: {
  exchange: UpstreamExchange;
  open: boolean;
}): ReactNode {
  return (
    <details open={open} className="px-4 py-2">
      <summary className="flex items-start gap-2 text-xs">
        <Badge tone={response && response.status < 400 ? "good" : "bad"}>{response?.status ?? "No answer"}</Badge>
        <span className="wrap-anywhere flex-1 font-mono leading-5">
          {method} {url}
        </span>
        <span className="whitespace-nowrap text-muted leading-5">{formatDuration(durationMs)}</span>
      </summary>
      <div className="mt-2 space-y-2">
        <Labelled label="Request headers" text={headers} />
        <Labelled label="Request body" text={body} />
        <Labelled label="Answer headers" text={response?.headers} />
        <Labelled label="Answer body" text={response?.body} />
      </div>
    </details>
  );
}

/** The API's last answer beside what the model got of it. */
function Trimmed({
  answer,
  returned,
}: {
  answer: UpstreamExchange["response"];
  returned: JsonObject | undefined;
}): ReactNode {
  const blocks = (returned?.content ?? returned?.contents ?? []) as Content[];
  const after = blocks.map((block) => ("text" in block ? block.text : "")).join("\n");
  if (!answer?.body || !after || returned?.isError || after === answer.body) return null;
  return (
    <div className="grid grid-cols-2 gap-3 border-t px-4 py-2">
      <Labelled label={`Before: ${answer.larger ? "over " : ""}${tokens(answer.bytes ?? 0)}`} text={answer.body} />
      <Labelled label={`After: ${tokens(after.length)}`} text={after} />
    </div>
  );
}

type Trace = Pick<CallEntry, "requests" | "steps" | "leftOut">;

function StepLine({ step, children }: { step: Step; children: ReactNode }): ReactNode {
  const { type, name, arguments: args, result, error, durationMs, waitMs, connectMs, queryMs } = step;
  const phases = Object.entries({ waiting: waitMs, connecting: connectMs, querying: queryMs });
  return (
    <>
      <details open={error !== undefined} className="px-4 py-2">
        <summary className="flex flex-wrap items-start gap-x-2 text-xs">
          <Badge tone={error === undefined && durationMs !== undefined ? "good" : "bad"}>
            {type === "sql" ? "SQL" : "Tool"}
          </Badge>
          <span className="wrap-anywhere line-clamp-3 min-w-0 flex-1 font-mono leading-5">{name}</span>
          <span className="whitespace-nowrap text-muted leading-5">
            {durationMs === undefined ? "did not end" : formatDuration(durationMs)}
          </span>
          {waitMs !== undefined && (
            <span className="basis-full text-muted leading-5">
              {phases.map(([phase, ms = 0]) => `${formatDuration(ms)} ${phase}`).join(" · ")}
            </span>
          )}
        </summary>
        <div className="mt-2 space-y-2">
          {type === "sql" && <Labelled label="Statement" text={name} />}
          <Labelled label={type === "sql" ? "Values" : "Arguments"} text={args} />
          <Labelled label="Result" text={result} />
          <Labelled label="Error" text={error} />
        </div>
      </details>
      {children}
    </>
  );
}

/** What the handler did itself or, with `within`, what the tool did that it called in that step. */
function Lines({ trace, within }: { trace: Trace; within?: number }): ReactNode {
  const requests = (trace.requests ?? []).map((exchange, index) => ({
    ...exchange,
    key: `request ${index}`,
    line: <Exchange exchange={exchange} open={(exchange.response?.status ?? 500) >= 400} />,
  }));
  // A step lies within an earlier one, so a made-up trace cannot nest without end.
  const steps = (trace.steps ?? []).slice((within ?? -1) + 1).map((step, offset) => {
    const index = (within ?? -1) + 1 + offset;
    return {
      ...step,
      key: `step ${index}`,
      line: (
        <StepLine step={step}>
          <Lines trace={trace} within={index} />
        </StepLine>
      ),
    };
  });
  const lines = [...requests, ...steps]
    .filter((each) => each.within === within)
    .sort((a, b) => (a.order ?? 0) - (b.order ?? 0));
  if (lines.length === 0) return null;
  return (
    <ol className={within === undefined ? "divide-y" : "ml-5 divide-y border-l"}>
      {lines.map(({ key, line }) => (
        <li key={key}>{line}</li>
      ))}
    </ol>
  );
}

export const countOf = ({ requests = [], steps = [], leftOut = 0 }: Trace): number =>
  requests.length + steps.length + leftOut;

/** `rounds` are a call's entries in the log. */
export function Requests({ rounds, returned }: { rounds: CallEntry[]; returned?: JsonObject }): ReactNode {
  if (!rounds.some(countOf))
    return <p className="p-4 text-muted">It made no request, ran no statement and called no tool.</p>;
  const leftOut = rounds.reduce((sum, round) => sum + (round.leftOut ?? 0), 0);
  return (
    <>
      {rounds.map((round) => (
        <Lines key={round.id} trace={round} />
      ))}
      {leftOut > 0 && <p className="border-t px-4 py-2 text-muted text-xs">The log had no room for {leftOut} more.</p>}
      {leftOut === 0 && <Trimmed answer={rounds.at(-1)?.requests?.at(-1)?.response} returned={returned} />}
    </>
  );
}
