import type { ReactNode } from "react";
import type { EvalOutcome } from "@/components/api/types";
import { Badge } from "@/components/ui/states";
import { describeMiss, describeRate, type Tally } from "@/runtime/definition/evals";

export function Rate({ tally }: { tally: Tally }): ReactNode {
  const { passed, failed, errors } = tally;
  return (
    <Badge tone={failed + errors === 0 ? "good" : passed === 0 && failed > 0 ? "bad" : "warn"}>
      {describeRate(tally)}
    </Badge>
  );
}

/** One eval's outcomes. Each column has a heading, and the outcomes by model. */
export function Outcomes({ columns }: { columns: [string, Record<string, EvalOutcome>][] }): ReactNode {
  return (
    <div className="grid auto-cols-fr gap-x-4 gap-y-2 sm:grid-flow-col">
      {columns.map(([heading, byModel]) => (
        <ul key={heading} aria-label={heading} className="min-w-0 space-y-1 text-xs">
          {Object.entries(byModel).map(([model, outcome]) => (
            <li key={model} className="wrap-anywhere">
              <Rate tally={outcome} />{" "}
              <span className="text-muted">
                {columns.length > 1 && `${heading}, `}
                {model}
              </span>
              {[...outcome.misses.map(describeMiss), ...(outcome.error ? [outcome.error] : [])].map((note) => (
                <p key={note} className="mt-0.5 pl-1.5">
                  {note}
                </p>
              ))}
            </li>
          ))}
        </ul>
      ))}
    </div>
  );
}
