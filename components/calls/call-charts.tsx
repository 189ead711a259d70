import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Bar, ComposedChart, Legend, Line, Tooltip, XAxis, YAxis } from "recharts";
import { api } from "@/components/api/client";
import type { CallStats } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { formatDuration } from "@/components/results/outcomes";
import { PaneHeader } from "@/components/ui/layout";
import { Empty, Loaded } from "@/components/ui/states";
import { Segments } from "@/components/ui/tabs";

const HOURS = { Hour: 1, Day: 24, Week: 168, Month: 720 };
type Period = keyof typeof HOURS;

const AXIS = { tickLine: false, stroke: "var(--color-edge)", tick: { fill: "var(--color-muted)", fontSize: 11 } };

function Chart({
  title,
  spans,
  period,
  children,
}: {
  title: string;
  spans: object[];
  period: Period;
  children: ReactNode;
}): ReactNode {
  const when = (at: unknown): string =>
    new Date(String(at)).toLocaleString(
      undefined,
      HOURS[period] > 24 ? { month: "short", day: "numeric" } : { timeStyle: "short" },
    );
  return (
    <figure aria-label={title} className="text-xs">
      <figcaption className="font-medium text-muted">{title}</figcaption>
      <ComposedChart responsive title={title} width="100%" height={140} data={spans} margin={{ top: 6, right: 4 }}>
        <XAxis {...AXIS} dataKey="from" tickFormatter={when} minTickGap={40} />
        <YAxis {...AXIS} axisLine={false} allowDecimals={false} width={44} />
        <Tooltip
          labelFormatter={when}
          isAnimationActive={false}
          contentStyle={{ background: "var(--color-raised)", borderColor: "var(--color-line)", borderRadius: 6 }}
        />
        <Legend iconSize={8} formatter={(name) => <span className="text-muted">{name}</span>} />
        {children}
      </ComposedChart>
    </figure>
  );
}

const duration = (ms: number | null): string => (ms === null ? "" : formatDuration(ms));

/** `filter` is the log's own, as a query string. */
export default function CallCharts({ filter, onItem }: { filter: string; onItem(name: string): void }): ReactNode {
  const { name } = useServer();
  const [period, setPeriod] = useState<Period>("Day");
  const query = useQuery({
    queryKey: [name, "call-stats", period, filter],
    queryFn: () => api<CallStats>("GET", `/servers/${name}/call-stats?hours=${HOURS[period]}&${filter}`),
    placeholderData: keepPreviousData,
    refetchInterval: 5_000,
  });
  const line = { strokeWidth: 1.5, isAnimationActive: false, dot: { r: 1.5 } };
  return (
    <>
      <PaneHeader title="Over the last">
        <Segments label="Period" options={Object.keys(HOURS) as Period[]} value={period} onChange={setPeriod} />
      </PaneHeader>
      <Loaded query={query}>
        {({ total, spans, items }) =>
          total.calls === 0 ? (
            <Empty title="Nothing to chart">No call in this period matches.</Empty>
          ) : (
            <div className="space-y-3 p-4">
              <Chart
                title="Calls"
                period={period}
                spans={spans.map((span) => ({ ...span, sound: span.calls - span.errors }))}
              >
                <Bar
                  name="Without error"
                  dataKey="sound"
                  stackId="calls"
                  fill="var(--color-accent)"
                  isAnimationActive={false}
                />
                <Bar name="Errors" dataKey="errors" stackId="calls" fill="var(--color-bad)" isAnimationActive={false} />
              </Chart>
              <Chart title="Time, in ms" period={period} spans={spans}>
                <Line {...line} dataKey="p50" stroke="var(--color-accent)" />
                <Line {...line} dataKey="p95" stroke="var(--color-warn)" />
              </Chart>
              <table aria-label="By item" className="w-full table-fixed text-right text-xs tabular-nums">
                <thead className="text-muted">
                  <tr className="*:py-1 *:font-medium *:first:w-2/5 *:first:text-left">
                    {["Item", "Calls", "Errors", "p50", "p95"].map((heading) => (
                      <th key={heading}>{heading}</th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {items.map((item) => (
                    <tr key={item.name} className="border-t">
                      <td className="text-left">
                        <button
                          type="button"
                          className="block h-7 max-w-full truncate font-mono hover:text-accent"
                          onClick={() => onItem(item.name)}
                        >
                          {item.name || "(no name)"}
                        </button>
                      </td>
                      <td>{item.calls.toLocaleString("en")}</td>
                      <td className={item.errors > 0 ? "text-bad" : "text-muted"}>
                        {item.errors.toLocaleString("en")}
                      </td>
                      <td>{duration(item.p50)}</td>
                      <td>{duration(item.p95)}</td>
                    </tr>
                  ))}
                </tbody>
              </table>
            </div>
          )
        }
      </Loaded>
    </>
  );
}
