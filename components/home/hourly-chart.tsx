import type { ReactNode } from "react";
import type { ServerSummary } from "@/components/api/types";

const HEIGHT = 24;

/** A bar for each of the last 24 hours. The text beside it has the numbers. */
export function HourlyChart({ hourly }: Pick<ServerSummary, "hourly">): ReactNode {
  const most = Math.max(...hourly.map(([count]) => count));
  const bars = (column: 0 | 1): string =>
    hourly
      .map((hour, index) =>
        hour[column] ? `M${index * 4 + 2} ${HEIGHT}v-${Math.max(2, (hour[column] / most) * HEIGHT)}` : "",
      )
      .join("");
  return (
    <svg aria-hidden="true" width={96} height={HEIGHT + 1} strokeWidth={3} className="shrink-0 max-sm:hidden">
      {hourly.length > 0 && <path d={`M0 ${HEIGHT + 0.5}h96`} strokeWidth={1} className="stroke-line" />}
      <path d={bars(0)} className="stroke-accent" />
      <path d={bars(1)} className="stroke-bad" />
    </svg>
  );
}
