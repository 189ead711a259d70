import type { ReactNode } from "react";
import { useServerAction, useServerData } from "@/components/api/server-data";
import { ConnectDetails } from "@/components/connect/connect-details";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";

interface PublishedDialogProps {
  number: number;
  firstKey: string | undefined;
  onClose(): void;
}

export function PublishedDialog({ number, firstKey, onClose }: PublishedDialogProps): ReactNode {
  const paused = useServerData("settings").data?.paused;
  const create = useServerAction<{ key: string }>();
  const newKey = firstKey ?? create.data?.key;
  const make = async (label: string): Promise<string> =>
    (await create.mutateAsync({ method: "POST", path: "keys", body: { label } })).key;
  return (
    <Dialog
      title={paused ? `Version ${number} is published, and the server is paused` : `Version ${number} is live`}
      lead={
        paused
          ? "Its URL refuses every call until you resume it under Settings."
          : "Later edits leave it alone until you publish again."
      }
      wide="more"
      sticky={Boolean(newKey)}
      onClose={onClose}
    >
      <ConnectDetails newKey={newKey} createKey={{ busy: create.isPending, create: make }} />
      <DialogActions>
        <Button variant="primary" autoFocus onClick={onClose}>
          Done
        </Button>
      </DialogActions>
    </Dialog>
  );
}
