import type { ReactNode } from "react";
import type { OpenApiUpdate } from "@/components/api/types";
import { useDraft } from "@/components/draft/draft-context";
import { DifferenceList } from "@/components/ui/difference-list";
import { Checkbox } from "@/components/ui/inputs";
import { Notice } from "@/components/ui/states";
import type { Difference } from "@/runtime/definition/differences";
import { pointerSegments } from "@/runtime/definition/json";
import { withoutOrigin } from "@/runtime/definition/origin";
import { jsonFile } from "@/runtime/definition/text";

export const shown = (item: object = {}): string => jsonFile(withoutOrigin(item));

/** `kept` are the fields that the source has changed too, and that stay as the author has them. */
export function ChangedItems({
  differences,
  kept,
  noun,
}: {
  differences: Difference[];
  kept: string[];
  noun: string;
}): ReactNode {
  return (
    <>
      {differences.length > 0 ? (
        <DifferenceList differences={differences} />
      ) : (
        <Notice>It changes none of your {noun}.</Notice>
      )}
      {kept.length > 0 && (
        <Notice tone="warn">
          <p className="max-h-24 overflow-y-auto">
            It also changes what you have edited, and yours stays: {[...new Set(kept)].join(", ")}.
          </p>
        </Notice>
      )}
    </>
  );
}

interface UpdateReviewProps {
  update: OpenApiUpdate;
  deleting: boolean;
  onDeleting(deleting: boolean): void;
}

/** What a newer description changes in the tools that the draft has. */
export function UpdateReview({
  update: { changed, removed, notices, headers },
  deleting,
  onDeleting,
}: UpdateReviewProps): ReactNode {
  const current = new Map(useDraft().definition.tools?.map((tool) => [tool.name, tool]));
  const differences = changed
    .map(({ tool }) => ({ subject: tool.name, before: shown(current.get(tool.name)), after: shown(tool) }))
    .filter(({ before, after }) => before !== after);
  const kept = changed.flatMap(({ tool, kept: paths }) =>
    paths.map((path) => `${pointerSegments(path).at(-1)} of ${tool.name}`),
  );
  return (
    <>
      {notices.length > 0 && (
        <Notice tone="warn">
          <p className="wrap-anywhere">
            {notices.join(" ")} An update changes neither the address nor the sign-in. Do that under Settings.
          </p>
        </Notice>
      )}
      {Object.keys(headers).length > 0 && (
        <Notice>The API gets the fixed headers {Object.keys(headers).join(", ")}.</Notice>
      )}
      <ChangedItems differences={differences} kept={kept} noun="tools" />
      {removed.length > 0 && (
        <Checkbox checked={deleting} onChange={({ target }) => onDeleting(target.checked)}>
          Delete the tools whose operations are gone: {removed.join(", ")}
        </Checkbox>
      )}
    </>
  );
}
