import { X } from "lucide-react";
import type { ReactNode } from "react";
import { OUTCOME_STYLES } from "@/components/results/outcomes";
import { Button } from "@/components/ui/button";
import { Input, Select } from "@/components/ui/inputs";
import type { CallView, ChangeView } from "./use-call-view";

const moment = (at: string): string =>
  Number.isNaN(Date.parse(at))
    ? at
    : new Date(at).toLocaleString(undefined, { dateStyle: "short", timeStyle: "medium" });

export function CallFilters({ view, onChange }: { view: CallView; onChange: ChangeView }): ReactNode {
  const bind = (key: keyof CallView) => ({
    value: view[key],
    onChange: ({ target }: { target: { value: string } }) => onChange({ [key]: target.value }),
  });
  const { item, from, to } = view;
  return (
    <div className="shrink-0 space-y-1.5 border-b px-4 py-1.5">
      <div className="grid grid-cols-2 items-center gap-2 sm:flex">
        <Input type="search" aria-label="Item" placeholder="Item" {...bind("name")} />
        <Input type="search" aria-label="Caller" placeholder="Caller" {...bind("caller")} />
        <Select aria-label="Outcome" className="shrink-0 sm:w-32" {...bind("outcome")}>
          <option value="">Any outcome</option>
          <option value="failed">Any failure</option>
          {Object.entries(OUTCOME_STYLES).map(([outcome, { label }]) => (
            <option key={outcome} value={outcome}>
              {label}
            </option>
          ))}
        </Select>
        <Select aria-label="Endpoint" className="shrink-0" {...bind("endpoint")}>
          <option value="">Live and draft</option>
          <option value="live">Live</option>
          <option value="draft">Draft</option>
        </Select>
        <Select aria-label="Order" className="shrink-0" {...bind("sort")}>
          <option value="">Newest first</option>
          <option value="duration">Slowest first</option>
        </Select>
      </div>
      <div className="flex flex-wrap gap-2 empty:hidden">
        {item && (
          <Button icon={X} title="Remove this filter" onClick={() => onChange({ item: "" })}>
            <span className="max-w-64 truncate">Only {item}</span>
          </Button>
        )}
        {(from || to) && (
          <Button icon={X} title="Remove this filter" onClick={() => onChange({ from: "", to: "" })}>
            {[from && `From ${moment(from)}`, to && `to ${moment(to)}`].filter(Boolean).join(" ")}
          </Button>
        )}
      </div>
    </div>
  );
}
