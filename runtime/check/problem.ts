import type { SourceLocation } from "../bundle/interface";
import type { Issue } from "../definition/json";

export interface Problem extends Issue {
  /** An error blocks publishing. A warning does not. */
  severity: "error" | "warning";
  /** For a problem in code. */
  location?: SourceLocation;
  /** A rewrite that keeps the meaning. Each change sets the value at a pointer into the definition, or removes it. */
  fix?: { label: string; changes: { path: string; value?: unknown }[] };
  /** It names something that is not there, so calls go wrong. Publish asks first. */
  dangling?: true;
  /** It is about how well a model will understand a tool, which works all the same. */
  wording?: true;
  /** Adding this package would fix it. */
  missingPackage?: string;
}
