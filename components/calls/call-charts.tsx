import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Bar, Line } from "recharts";
import { api } from "@/components/api/client";
import type { ChartData } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { formatDuration } from "@/components/results/outcomes";
import { PaneHeader, Time } from "@/components/ui/layout";
import { Empty, Loaded } from "@/components/ui/states";
import { Segments } from "@/components/ui/tabs";
import { CallCauses } from "./call-causes";
import { nameOf } from "./call-list";
import { SpanChart } from "./span-chart";
import { type CallView, type ChangeView, filterOf } from "./use-call-view";

const HOURS = { Hour: 1, Day: 24, Week: 168, Month: 720 };
type Period = keyof typeof HOURS;
const MOST_MARKS = 5;

const duration = (ms: number | null): string => (ms === null ? "" : formatDuration(ms));

export default function CallCharts({ view, onChange }: { view: CallView; onChange: ChangeView }): ReactNode {
  const { name } = useServer();
  const [period, filter] = [(Object.hasOwn(HOURS, view.period) ? view.period : "Day") as Period, filterOf(view)];
  const query = useQuery({
    queryKey: [name, "call-stats", period, filter],
    queryFn: () => api<ChartData>("GET", `/servers/${name}/call-stats?hours=${HOURS[period]}&${filter}`),
    placeholderData: keepPreviousData,
    refetchInterval: 5_000,
  });
  const line = { strokeWidth: 1.5, isAnimationActive: false, dot: { r: 1.5 } };
  return (
    <>
      <PaneHeader title={view.from ? "In the picked range" : "Over the last"}>
        <Segments
          label="Period"
          options={Object.keys(HOURS) as Period[]}
          value={(view.from ? "" : period) as Period}
          onChange={(chosen) => onChange({ period: chosen, from: "", to: "" })}
        />
      </PaneHeader>
      <Loaded query={query}>
        {(data) =>
          data.total.calls === 0 ? (
            <Empty title="Nothing to chart">No call in this period matches.</Empty>
          ) : (
            <div className="space-y-3 p-4">
              <SpanChart title="Calls" data={data} onRange={onChange}>
                <Bar
                  name="Without error"
                  dataKey="sound"
                  stackId="calls"
                  fill="var(--color-accent)"
                  isAnimationActive={false}
                />
                <Bar name="Errors" dataKey="errors" stackId="calls" fill="var(--color-bad)" isAnimationActive={false} />
              </SpanChart>
              <p className="text-muted text-xs max-sm:hidden">Drag across a chart to pick a range of time.</p>
              {data.marks.length > 0 && (
                <div className="text-xs">
                  <h3 className="font-medium text-muted">Changes, dashed in the charts</h3>
                  <ul aria-label="Changes">
                    {data.marks.slice(0, MOST_MARKS).map(({ at, what }) => (
                      <li key={at + what} className="truncate">
                        <Time at={at} /> {what}
                      </li>
                    ))}
                  </ul>
                </div>
              )}
              <CallCauses causes={data.causes} onCall={(call) => onChange({ call })} />
              <SpanChart title="Time, in ms" data={data} onRange={onChange}>
                <Line {...line} dataKey="p50" stroke="var(--color-accent)" />
                <Line {...line} dataKey="p95" stroke="var(--color-warn)" />
              </SpanChart>
              <table aria-label="By item" className="w-full table-fixed text-right text-xs tabular-nums">
                <thead className="text-muted">
                  <tr className="*:py-1 *:font-medium *:first:w-2/5 *:first:text-left">
                    {["Item", "Calls", "Errors", "p50", "p95"].map((heading) => (
                      <th key={heading}>{heading}</th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {data.items.map((item) => (
                    <tr key={item.name} className="border-t">
                      <td className="text-left">
                        <button
                          type="button"
                          className="block h-7 max-w-full truncate font-mono hover:text-accent"
                          onClick={() => onChange(item.name ? { item: item.name } : { outcome: "refused" })}
                        >
                          {nameOf(item)}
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
