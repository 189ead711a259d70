import clsx from "clsx";
import { ArrowDownLeft, ArrowUpRight } from "lucide-react";
import type { ReactNode } from "react";
import type { SourceLocation } from "@/components/api/types";
import { ConsoleLines } from "@/components/calls/console-lines";
import { Failure } from "@/components/calls/failure";
import { formatDuration, OutcomeBadge } from "@/components/calls/outcomes";
import { Notice } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import type { WireMessage } from "./mcp-client";
import { ResultView, TextBlock } from "./result-view";
import type { Run } from "./use-run";

function Wire({ wire }: { wire: WireMessage[] }): ReactNode {
  const isHandshake = (index: number): boolean => index < 2 && wire.length > 2;
  return (
    <ol className="divide-y">
      {wire.map(({ direction, message }, index) => {
        const Arrow = direction === "sent" ? ArrowUpRight : ArrowDownLeft;
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: the list only grows
          <li key={index}>
            <details open={!isHandshake(index)} className="px-4 py-1.5">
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
  /** A newer run is under way. */
  stale: boolean;
  onShow(location: SourceLocation): void;
}

export function RunView({ run: { result, error, durationMs, wire, entry }, stale, onShow }: RunViewProps): ReactNode {
  const failure = entry?.error && entry.outcome !== "refused" && <Failure entry={entry} onShow={onShow} />;
  const outcome = failure || (result ? <ResultView result={result} /> : <Notice tone="bad">{error}</Notice>);
  return (
    <Tabs
      label="Run"
      className={clsx("flex-1 transition-opacity", stale && "opacity-50")}
      rowClassName="px-4"
      tabs={[
        { label: "Result", content: <div className="p-4">{outcome}</div> },
        { label: "Console", count: entry?.console.length, content: <ConsoleLines lines={entry?.console ?? []} /> },
        { label: "Wire", content: <Wire wire={wire} /> },
      ]}
      aside={
        <p
          role="status"
          aria-label="Outcome"
          className="flex items-center gap-2 whitespace-nowrap text-muted text-xs tabular-nums"
        >
          {entry && !failure && <OutcomeBadge outcome={entry.outcome} />}
          {formatDuration(durationMs)}
        </p>
      }
    />
  );
}
