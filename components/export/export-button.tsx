import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { ExportDialog } from "./export-dialog";

export function ExportButton(): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button data-command="Export" onClick={() => setOpen(true)}>
        Export
      </Button>
      {open && <ExportDialog onClose={() => setOpen(false)} />}
    </>
  );
}
