import { FlaskConical, Play } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { CallEntry } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import type { ItemRow } from "@/components/draft/edits";
import { rowHref } from "@/components/items/links";
import { offerArguments } from "@/components/playground/use-arguments";
import { chooseDraft } from "@/components/playground/use-target";
import { SaveTestDialog } from "@/components/tests/save-test-dialog";
import { Button } from "@/components/ui/button";
import type { JsonObject } from "@/runtime/definition/json";
import { listedInputs } from "@/runtime/definition/listed-schemas";
import { MASK } from "@/runtime/definition/mask";
import type { Row } from "@/runtime/definition/rows";
import { observe } from "@/runtime/definition/saved-test";
import { UriTemplate } from "@/runtime/definition/uri-template";
import { isItem } from "@/runtime/references/uses";

/** Undefined where the log has cut it short, or where a draft's template is broken. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The draft's item that a call was made to, with the call's arguments if the log has them whole. */
function subjectOf(
  { method, name, arguments: text, withoutPayloads, renamedRow }: CallEntry,
  rows: Row[],
): { row: ItemRow; args: JsonObject | undefined } | undefined {
  const items = rows.filter(isItem).filter(({ kind }) => method.startsWith(kind));
  const formerly = items.some(({ body }) => body.name === name) ? undefined : renamedRow;
  for (const row of items) {
    if (row.kind === "resources") {
      const args = row.body.uri === name ? {} : attempt(() => new UriTemplate(row.body.uriTemplate ?? "").match(name));
      if (args) return { row, args };
    } else if (
      row.body.name === name ||
      row.id === formerly ||
      (row.kind === "tools" && row.body.aliases?.includes(name))
    )
      return { row, args: withoutPayloads ? undefined : attempt(() => JSON.parse(text ?? "{}")) };
  }
  return undefined;
}

export function CallActions({ call }: { call: CallEntry }): ReactNode {
  const router = useRouter();
  const { name, canEdit } = useServer();
  const { row, args } = subjectOf(call, useDraft().rows) ?? {};
  const [saving, setSaving] = useState(false);
  if (!row || !canEdit) return null;
  const result = attempt((): JsonObject => JSON.parse(call.result as string));
  const observed = call.error
    ? { error: true, value: call.error.message }
    : call.outcome !== "asked" && call.outcome !== "started" && result && observe(result);
  const open = (): void => {
    offerArguments(row.id, listedInputs(row.body), args ?? {});
    const why = call.withoutPayloads
      ? "does not keep this server's arguments"
      : "has only the start of these arguments";
    if (!args) toast.warning(`The log ${why}, so the inputs are empty.`);
    else if (JSON.stringify(args).includes(MASK))
      toast.warning(`The log has ${MASK} in place of a secret in these arguments.`);
    chooseDraft(name);
    router.push(rowHref(name, row));
  };
  return (
    <div className="flex flex-wrap gap-2">
      <Button icon={Play} onClick={open}>
        Open in playground
      </Button>
      <Button
        icon={FlaskConical}
        disabled={!args || !observed}
        title={args && observed ? undefined : "The log does not have the whole of this call"}
        onClick={() => setSaving(true)}
      >
        Save as test
      </Button>
      {saving && observed && (
        <SaveTestDialog
          call={{ row, observed, arguments: args, resource: call.name, callIds: [call.id] }}
          onClose={() => setSaving(false)}
        />
      )}
    </div>
  );
}
