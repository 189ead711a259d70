import clsx from "clsx";
import { Tabs as Radix, ToggleGroup } from "radix-ui";
import type { ReactNode } from "react";

export interface Tab {
  label: string;
  count?: number;
  /** In place of the first tab. */
  opensFirst?: boolean;
  content: ReactNode;
}

interface TabsProps {
  label: string;
  tabs: Tab[];
  /** Shown at the far end of the row of tabs. */
  aside?: ReactNode;
  className?: string;
  rowClassName?: string;
}

export function Tabs({ label, tabs, aside, className, rowClassName }: TabsProps): ReactNode {
  const first = Math.max(
    0,
    tabs.findIndex((tab) => tab.opensFirst),
  );
  return (
    <Radix.Root defaultValue={String(first)} className={clsx("flex min-h-0 flex-col", className)}>
      <div className={clsx("flex shrink-0 flex-wrap-reverse items-center gap-x-2 border-b", rowClassName)}>
        <Radix.List aria-label={label} className="-mb-px flex min-w-0 flex-auto gap-x-2.5 overflow-x-auto">
          {tabs.map((tab, index) => (
            <Radix.Trigger
              key={tab.label}
              value={String(index)}
              className="h-8 whitespace-nowrap border-transparent border-b-2 text-muted hover:text-ink data-[state=active]:border-accent data-[state=active]:text-ink"
            >
              {tab.label}
              {tab.count ? <span className="ml-1 text-muted text-xs tabular-nums">{tab.count}</span> : null}
            </Radix.Trigger>
          ))}
        </Radix.List>
        {aside}
      </div>
      {tabs.map((tab, index) => (
        <Radix.Content key={tab.label} value={String(index)} className="min-h-0 flex-1 overflow-auto">
          {tab.content}
        </Radix.Content>
      ))}
    </Radix.Root>
  );
}

interface SegmentsProps<T extends string> {
  label: string;
  options: readonly T[];
  value: T;
  onChange(value: NoInfer<T>): void;
}

/** Switches between views of one thing. */
export function Segments<T extends string>({ label, options, value, onChange }: SegmentsProps<T>): ReactNode {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      onValueChange={(next) => next && onChange(next as T)}
      className="flex shrink-0 rounded-md bg-hover p-0.5 text-xs"
    >
      {options.map((option) => (
        <ToggleGroup.Item
          key={option}
          value={option}
          className="rounded px-2 py-0.5 text-muted data-[state=on]:bg-page data-[state=on]:text-ink"
        >
          {option}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
