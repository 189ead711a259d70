import { type ReactNode, useState } from "react";
import type { SourceLocation } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import type { Target } from "@/components/playground/mcp-client";
import { previewOf } from "@/components/playground/playground";
import { RunView } from "@/components/playground/run-view";
import { TextBlock } from "@/components/results/result-view";
import { Button } from "@/components/ui/button";
import { Badge, type Tone } from "@/components/ui/states";
import type { ShownCall } from "./transcript";

interface CallCardProps {
  call: ShownCall;
  target: Target;
  /** It is there while the call waits for permission. */
  decide?(isAllowed: boolean): void;
  onShow(location: SourceLocation): void;
}

function badgeOf({ run, result }: ShownCall): [Tone, string] {
  if (result) return result.isError ? ["bad", "Not done"] : ["good", "Done"];
  return ["neutral", run && !run.end ? "Running…" : "Not run"];
}

export function CallCard({ call, target, decide, onShow }: CallCardProps): ReactNode {
  const { name: server } = useServer();
  const { name, tool, run, result } = call;
  const [chosen, choose] = useState<boolean>();
  const row = tool && ({ id: `chat-${name}`, kind: "tools", revision: 0, body: tool } as const);
  const preview = row && run && previewOf(row, run, target, server);
  // What needs an answer cannot be folded away.
  const isOpen = Boolean(decide || run?.questions.length) || (chosen ?? Boolean(preview));
  const [tone, label] = decide ? (["warn", "Asks you"] as const) : badgeOf(call);
  return (
    <section aria-label={`Call of ${name}`} className="overflow-hidden rounded-md border bg-page">
      <button
        type="button"
        aria-expanded={isOpen}
        className="flex w-full items-center gap-2 px-3 py-1.5 text-left -outline-offset-2 hover:bg-hover"
        onClick={() => choose(!isOpen)}
      >
        <span className="min-w-0 flex-1 truncate font-mono text-xs">
          {name} <span className="text-muted">{!isOpen && JSON.stringify(call.arguments)}</span>
        </span>
        <Badge tone={tone}>{label}</Badge>
      </button>
      {isOpen && (
        <div className="divide-y border-t">
          <div className="px-3 py-2">
            <TextBlock text={JSON.stringify(call.arguments, null, 2)} />
          </div>
          {decide && (
            <div className="flex flex-wrap items-center justify-end gap-1.5 px-3 py-2">
              <p className="min-w-32 flex-1 text-muted text-xs">
                It is not marked read-only, and runs for real on {call.where}.
              </p>
              <Button onClick={({ detail }) => detail < 2 && decide(false)}>Deny</Button>
              <Button variant="primary" onClick={({ detail }) => detail < 2 && decide(true)}>
                Allow
              </Button>
            </div>
          )}
          {run && row ? (
            <div className="flex max-h-[32rem] flex-col">
              <RunView run={run} rowId={row.id} preview={preview} onShow={onShow} />
            </div>
          ) : (
            result && (
              <div className="max-h-64 overflow-y-auto px-3 py-2">
                <TextBlock text={result.text} />
              </div>
            )
          )}
        </div>
      )}
    </section>
  );
}
