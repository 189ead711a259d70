import { ArrowDownLeft, ArrowUpRight } from "lucide-react";
import type { ReactNode } from "react";
import type { SourceLocation } from "@/components/api/types";
import { ConsoleLines } from "@/components/results/console-lines";
import { Failure } from "@/components/results/failure";
import { formatDuration, OutcomeBadge } from "@/components/results/outcomes";
import { countOf, Requests } from "@/components/results/requests";
import { TextBlock } from "@/components/results/result-view";
import { Notice } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import { ClientLogs, Progress, TaskStatus } from "./activity";
import type { WireMessage } from "./mcp-client";
import { QuestionCard } from "./question-card";
import { ResultPane } from "./result-pane";
import type { Run } from "./run";

function Wire({ wire }: { wire: WireMessage[] }): ReactNode {
  // The handshake comes folded.
  const callAt = wire.findIndex(({ message }) => "method" in message && /\/(call|read|get)$/.test(message.method));
  return (
    <ol className="divide-y">
      {wire.map(({ direction, message }, index) => {
        const Arrow = direction === "sent" ? ArrowUpRight : ArrowDownLeft;
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: the list only grows
          <li key={index}>
            <details open={index >= callAt} className="px-4 py-1.5">
              <summary className="flex items-center gap-1.5 font-mono text-xs">
                <Arrow
                  size={13}
                  role="img"
                  aria-label={direction}
                  className={direction === "sent" ? "text-accent" : "text-good"}
                />
                {"method" in message ? message.method : "error" in message ? "error" : "result"}
                {"id" in message && <span className="text-muted">#{message.id}</span>}
              </summary>
              <div className="mt-1 text-muted">
                <TextBlock text={JSON.stringify(message, null, 2)} />
              </div>
            </details>
          </li>
        );
      })}
    </ol>
  );
}

interface RunViewProps {
  run: Run;
  rowId: string;
  /** What could be done next, shown above the result. */
  offers?: ReactNode;
  /** The result as a host with views would show it. */
  preview?: ReactNode;
  onShow(location: SourceLocation): void;
}

function Ending({
  end,
  rowId,
  preview,
  onShow,
}: { end: NonNullable<Run["end"]> } & Omit<RunViewProps, "run">): ReactNode {
  const entry = end.entries.at(-1);
  if (entry?.error && entry.outcome !== "refused" && !(entry.task && entry.outcome === "cancelled"))
    return <Failure entry={entry} onShow={onShow} />;
  return end.result ? (
    <ResultPane result={end.result} rowId={rowId} preview={preview} />
  ) : (
    <Notice tone="warn">{end.error}</Notice>
  );
}

export function RunView({
  run: { wire, questions, task, end },
  rowId,
  offers,
  preview,
  onShow,
}: RunViewProps): ReactNode {
  const lines = end?.entries.flatMap((entry) => entry.console) ?? [];
  const last = end?.entries.at(-1);
  const result = (
    <div className="space-y-3 p-4">
      {end && offers}
      {end ? (
        <Ending end={end} rowId={rowId} preview={preview} onShow={onShow} />
      ) : task ? (
        <TaskStatus wire={wire} />
      ) : (
        <Progress wire={wire} />
      )}
      <ClientLogs wire={wire} />
    </div>
  );
  return (
    <>
      {/* Above the tabs, so that a question is seen whichever of them is open. */}
      <div className="min-h-0 space-y-3 overflow-y-auto border-b p-4 empty:hidden">
        {questions.map((question) => (
          <QuestionCard key={question.id} question={question} />
        ))}
      </div>
      <Tabs
        label="Run"
        className="min-h-8 flex-1"
        rowClassName="px-4"
        tabs={[
          { label: "Result", content: result },
          { label: "Console", count: lines.length, content: end && <ConsoleLines lines={lines} /> },
          {
            label: "Requests",
            count: end?.entries.reduce((sum, entry) => sum + countOf(entry), 0),
            content: end && <Requests rounds={end.entries} returned={end.result} />,
          },
          { label: "Wire", content: <Wire wire={wire} /> },
        ]}
        aside={
          <p
            role="status"
            aria-label="Outcome"
            className="flex h-8 items-center gap-2 whitespace-nowrap text-muted text-xs tabular-nums"
          >
            {end?.result && last && !last.error && <OutcomeBadge outcome={last.outcome} />}
            {end ? formatDuration(end.durationMs) : questions.length > 0 ? "Waiting" : "Running…"}
          </p>
        }
      />
    </>
  );
}
