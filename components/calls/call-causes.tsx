import type { ReactNode } from "react";
import type { CallStats, Outcome } from "@/components/api/types";
import { OutcomeBadge } from "@/components/results/outcomes";
import { Time } from "@/components/ui/layout";
import { nameOf } from "./call-list";

export function CallCauses({ causes, onCall }: { causes: CallStats["causes"]; onCall(id: string): void }): ReactNode {
  if (causes.length === 0) return null;
  return (
    <div className="text-xs">
      <h3 className="font-medium text-muted">Failures by cause</h3>
      <ul aria-label="Failures by cause" className="max-h-64 divide-y overflow-y-auto">
        {causes.map((cause) => (
          <li key={cause.callId}>
            <button
              type="button"
              className="w-full space-y-0.5 py-1.5 text-left hover:bg-hover"
              onClick={() => onCall(cause.callId)}
            >
              <span className="flex items-center gap-2">
                <span className="font-medium tabular-nums">{cause.count.toLocaleString("en")} ×</span>
                <span className="min-w-0 flex-1 truncate font-mono">{nameOf(cause)}</span>
                <OutcomeBadge outcome={cause.outcome as Outcome} />
              </span>
              <span className="wrap-anywhere line-clamp-2">{cause.summary}</span>
              <span className="block text-muted">
                First <Time at={cause.first} />, last <Time at={cause.last} />
              </span>
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
