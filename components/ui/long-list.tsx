import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { type ReactNode, useState } from "react";

interface LongListProps<Line> {
  label: string;
  lines: Line[];
  keyOf(line: Line): string;
  /** What a line's height is expected to be, until it has been drawn. */
  height: number;
  className?: string;
  children(line: Line): ReactNode;
}

/** A list that scrolls, and draws only the lines in view. */
export function LongList<Line>({ label, lines, keyOf, height, className, children }: LongListProps<Line>): ReactNode {
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const list = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller,
    getItemKey: (index) => keyOf(lines[index] as Line),
    estimateSize: () => height,
    overscan: 10,
  });
  return (
    <div ref={setScroller} className={clsx("min-h-0 overflow-auto", className)}>
      <ul aria-label={label} className="relative" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ key, index, start }) => (
          <li
            key={key}
            ref={list.measureElement}
            data-index={index}
            className="absolute inset-x-0"
            style={{ top: start }}
          >
            {children(lines[index] as Line)}
          </li>
        ))}
      </ul>
    </div>
  );
}
