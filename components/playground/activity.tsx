import type { ReactNode } from "react";
import { TextBlock } from "@/components/results/result-view";
import type { JsonObject } from "@/runtime/definition/json";
import type { WireMessage } from "./mcp-client";

function notifications(wire: WireMessage[], method: string): JsonObject[] {
  return wire.flatMap(({ direction, message }) =>
    direction === "received" && "method" in message && message.method === method ? [message.params ?? {}] : [],
  );
}

/** What the last answer about a task said of it. */
export function TaskStatus({ wire }: { wire: WireMessage[] }): ReactNode {
  const { message } = wire.findLast((each) => "result" in each.message) ?? {};
  const { statusMessage, structuredContent } = message && "result" in message ? message.result : ({} as JsonObject);
  const said = statusMessage ?? (structuredContent as JsonObject | undefined)?.message;
  return (
    <div role="status" aria-label="Task" className="wrap-anywhere">
      <p>It runs in the background{typeof said === "string" ? `: ${said}` : "."}</p>
      <p className="text-muted text-xs">If you leave, it goes on, and shows under Calls.</p>
    </div>
  );
}

export function Progress({ wire }: { wire: WireMessage[] }): ReactNode {
  const latest = notifications(wire, "notifications/progress").at(-1);
  if (!latest) return null;
  const [done, total] = [Number(latest.progress), Number(latest.total)];
  return (
    <div>
      <progress
        aria-label="Progress"
        className="h-1.5 w-full appearance-none overflow-hidden rounded-full bg-hover [&::-moz-progress-bar]:bg-accent-fill [&::-webkit-progress-bar]:bg-hover [&::-webkit-progress-value]:bg-accent-fill"
        {...(total > 0 && { value: done, max: total })}
      />
      <p className="wrap-anywhere text-muted text-xs">
        {total > 0 ? `${done} of ${total}` : done} {typeof latest.message === "string" && `· ${latest.message}`}
      </p>
    </div>
  );
}

/** What the handler sent with ctx.log(). */
export function ClientLogs({ wire }: { wire: WireMessage[] }): ReactNode {
  const logs = notifications(wire, "notifications/message");
  if (logs.length === 0) return null;
  return (
    <ol aria-label="Log messages" className="divide-y rounded-md border bg-page">
      {logs.map(({ level, data }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the list only grows
        <li key={index} className="flex gap-2 px-3 py-1">
          <span className="text-muted text-xs leading-5">{String(level)}</span>
          <TextBlock text={typeof data === "string" ? data : (JSON.stringify(data) ?? "")} />
        </li>
      ))}
    </ol>
  );
}
