import { CircleAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Problem } from "@/components/api/types";

export function SeverityIcon({ severity }: Pick<Problem, "severity">): ReactNode {
  return severity === "error" ? (
    <CircleAlert size={13} role="img" aria-label="Error" className="shrink-0 text-bad" />
  ) : (
    <TriangleAlert size={13} role="img" aria-label="Warning" className="shrink-0 text-warn" />
  );
}
