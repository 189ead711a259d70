import type { SourceLocation } from "../bundle/interface";
import type { Issue } from "../definition/json";

export interface Problem extends Issue {
  /** An error blocks publishing. A warning does not. */
  severity: "error" | "warning";
  /** For a problem in code. */
  location?: SourceLocation;
  /** Adding this package would fix it. */
  missingPackage?: string;
}
