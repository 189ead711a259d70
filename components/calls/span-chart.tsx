import { type ReactNode, useState } from "react";
import {
  ComposedChart,
  Legend,
  type MouseHandlerDataParam,
  ReferenceArea,
  ReferenceLine,
  Tooltip,
  XAxis,
  YAxis,
} from "recharts";
import type { ChartData } from "@/components/api/types";

const AXIS = { tickLine: false, stroke: "var(--color-edge)", tick: { fill: "var(--color-muted)", fontSize: 11 } };

interface SpanChartProps {
  title: string;
  data: ChartData;
  onRange(range: { from: string; to: string }): void;
  children: ReactNode;
}

/** A chart over equal spans of time. A drag across some of them picks their range. */
export function SpanChart({ title, data: { from, to, spans, marks }, onRange, children }: SpanChartProps): ReactNode {
  const [drag, setDrag] = useState<[first: number, last: number]>();
  const hours = (Date.parse(to) - Date.parse(from)) / 3_600_000;
  const when = (at: unknown): string =>
    new Date(String(at)).toLocaleString(
      undefined,
      hours > 24 ? { month: "short", day: "numeric" } : { timeStyle: hours < 1 ? "medium" : "short" },
    );
  const startOf = (index: number): string => spans[index]?.from ?? to;
  const follow = ({ activeTooltipIndex: index }: MouseHandlerDataParam, first = Number(index)): void => {
    if (index !== undefined && index !== null) setDrag([first, Number(index)]);
  };
  const pick = (): void => {
    if (drag) onRange({ from: startOf(Math.min(...drag)), to: startOf(Math.max(...drag) + 1) });
    setDrag(undefined);
  };
  return (
    <figure aria-label={title} className="select-none text-xs">
      <figcaption className="font-medium text-muted">{title}</figcaption>
      <ComposedChart
        responsive
        title={title}
        width="100%"
        height={140}
        data={spans.map((span) => ({ ...span, sound: span.calls - span.errors }))}
        margin={{ top: 6, right: 4 }}
        onMouseDown={(at) => follow(at)}
        onMouseMove={(at) => drag && follow(at, drag[0])}
        onMouseUp={pick}
        onMouseLeave={pick}
      >
        <XAxis {...AXIS} dataKey="from" tickFormatter={when} minTickGap={40} />
        <YAxis {...AXIS} axisLine={false} allowDecimals={false} width={44} />
        <Tooltip
          labelFormatter={when}
          isAnimationActive={false}
          contentStyle={{ background: "var(--color-raised)", borderColor: "var(--color-line)", borderRadius: 6 }}
        />
        <Legend iconSize={8} formatter={(name) => <span className="text-muted">{name}</span>} />
        {children}
        {[...new Set(marks.map(({ at }) => spans.findLast((span) => span.from <= at)?.from))].map((x) => (
          <ReferenceLine key={x} x={x} stroke="var(--color-ink)" strokeDasharray="3 3" />
        ))}
        {drag && (
          <ReferenceArea
            x1={startOf(Math.min(...drag))}
            x2={startOf(Math.max(...drag))}
            fill="var(--color-accent)"
            fillOpacity={0.15}
          />
        )}
      </ComposedChart>
    </figure>
  );
}
