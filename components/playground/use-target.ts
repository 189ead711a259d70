import { useState } from "react";
import { useVersion } from "@/components/api/server-data";
import { useServer } from "@/components/draft/draft-context";
import type { ItemRow } from "@/components/draft/edits";
import type { Item } from "@/runtime/definition/types";
import { REVISIONS, type Target } from "./mcp-client";

interface Choice {
  /** "draft", or a version as "v3". */
  source: string;
  revision: Target["revision"];
  runAs?: Target["runAs"];
}

export interface SourceChoice extends Choice, Target {
  choose(change: Partial<Choice>): void;
}

export interface TargetChoice extends SourceChoice {
  /** The open item as the chosen source has it: undefined while that loads, and null if it has none. */
  row: ItemRow | null | undefined;
}

// Kept from one item to the next, but not through a reload, which goes back to the draft.
const choices = new Map<string, Choice>();

/** Makes the playground open on the draft next, whichever version it was left on. */
export function chooseDraft(serverName: string): void {
  const choice = choices.get(serverName);
  if (choice) choices.set(serverName, { ...choice, source: "draft" });
}

export function useChoice(): SourceChoice {
  const { name } = useServer();
  const [choice, setChoice] = useState<Choice>(() => choices.get(name) ?? { source: "draft", revision: REVISIONS[0] });
  return {
    ...choice,
    endpoint: `/mcp/${name}/${choice.source}`,
    choose(change) {
      choices.set(name, { ...choice, ...change });
      setChoice({ ...choice, ...change });
    },
  };
}

export function useTarget(draftRow: ItemRow): TargetChoice {
  const choice = useChoice();
  const isDraft = choice.source === "draft";
  const { data, error } = useVersion(isDraft ? undefined : Number(choice.source.slice(1)));
  const body = (data?.[draftRow.kind] as Item[] | undefined)?.find((item) => item.name === draftRow.body.name);
  const published = body ? ({ ...draftRow, body } as ItemRow) : data || error ? null : undefined;
  return { ...choice, row: isDraft ? draftRow : published };
}
