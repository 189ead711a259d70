import type { ReactNode } from "react";
import type { CallEntry } from "@/components/api/types";
import { formatDuration } from "@/components/results/outcomes";

/** Where a call's time went. Each request and statement has its own time in the list below it. */
export function CallTiming({ call: { timing, durationMs } }: { call: CallEntry }): ReactNode {
  const { startMs, queueMs, handlerMs = 0, requestsMs = 0, sqlMs = 0 } = timing ?? {};
  const parts = Object.entries({
    "Cold start": startMs,
    Queue: queueMs,
    Requests: requestsMs || undefined,
    Statements: sqlMs || undefined,
    Handler: Math.max(0, handlerMs - requestsMs - sqlMs),
  });
  return (
    <dl className="grid grid-cols-[auto_1fr] items-center gap-x-3 gap-y-1 px-4 py-2 text-xs">
      {parts.flatMap(([label, ms]) =>
        ms === undefined
          ? []
          : [
              <dt key={label}>{label}</dt>,
              <dd key={`${label} time`} className="flex items-center gap-2 text-muted tabular-nums">
                <span
                  className="h-1.5 min-w-px rounded-sm bg-accent"
                  style={{ width: `${Math.min(1, ms / durationMs) * 75}%` }}
                />
                {formatDuration(ms)}
              </dd>,
            ],
      )}
    </dl>
  );
}
