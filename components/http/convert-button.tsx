import { useMutation } from "@tanstack/react-query";
import { CodeXml } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { type ApiError, api } from "@/components/api/client";
import { useServer } from "@/components/draft/draft-context";
import { Button } from "@/components/ui/button";
import { type ItemRow, replaceWithCode } from "@/components/workbench/item-edits";
import { useUndoableEdit } from "@/components/workbench/use-undoable-edit";

export function ConvertButton({ row: { id, kind, body } }: { row: ItemRow }): ReactNode {
  const { name, store } = useServer();
  const undoable = useUndoableEdit();
  const { mutate, isPending } = useMutation<void, ApiError>({
    async mutationFn() {
      await store.flush();
      const { source } = await api<{ source: string }>(
        "GET",
        `/servers/${name}/${kind}/${encodeURIComponent(body.name)}/code`,
      );
      const { rows } = store.getState();
      undoable("Converted to code", replaceWithCode(rows, rows.find((each) => each.id === id) as ItemRow, source));
    },
    onError: ({ issues, message }) =>
      void toast.error(issues[0] ? `Fix the request first. ${issues[0].message}` : message),
  });
  return (
    <Button variant="quiet" icon={CodeXml} className="ml-auto" busy={isPending} onClick={() => mutate()}>
      Convert to code
    </Button>
  );
}
