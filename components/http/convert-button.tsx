import { useMutation } from "@tanstack/react-query";
import { CodeXml } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { type ApiError, api } from "@/components/api/client";
import { useServer } from "@/components/draft/draft-context";
import type { ItemRow } from "@/components/draft/edits";
import { useUndoable } from "@/components/draft/use-undoable";
import { replaceWithCode } from "@/components/items/handler-edits";
import { Button } from "@/components/ui/button";
import { isItem } from "@/runtime/references/uses";

export function ConvertButton({ row: { id, kind } }: { row: ItemRow }): ReactNode {
  const { name, store } = useServer();
  const undoable = useUndoable();
  const current = (): ItemRow | undefined =>
    store
      .getState()
      .rows.filter(isItem)
      .find((each) => each.id === id);
  const convert = async (): Promise<void> => {
    await store.flush();
    const row = current();
    if (row?.body.handler.type !== "http") return;
    const path = `/servers/${name}/${kind}/${encodeURIComponent(row.body.name)}/code`;
    const { source } = await api<{ source: string }>("GET", path);
    // This code lacks what was edited meanwhile.
    if (current()?.body !== row.body) return convert();
    undoable("Converted to code", replaceWithCode(store.getState().rows, row, source));
  };
  const { mutate, isPending } = useMutation<void, ApiError>({
    mutationFn: convert,
    onError: ({ issues, message }) =>
      void toast.error(issues[0] ? `Fix the request first. ${issues[0].message}` : message),
  });
  return (
    <Button variant="quiet" icon={CodeXml} className="ml-auto" busy={isPending} onClick={() => mutate()}>
      Convert to code
    </Button>
  );
}
