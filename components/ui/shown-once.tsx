import type { ReactNode } from "react";
import { Button } from "./button";
import { Copyable } from "./copy";
import { Dialog, DialogActions } from "./dialog";

/** A link or a token of which only the hash is kept. */
export function ShownOnce({
  title,
  lead,
  text,
  onClose,
}: {
  title: string;
  lead: string;
  text: string;
  onClose(): void;
}): ReactNode {
  return (
    <Dialog title={title} lead={`${lead} Copy it now. It is not shown again.`} sticky onClose={onClose}>
      <Copyable label={title} text={text} />
      <DialogActions>
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </DialogActions>
    </Dialog>
  );
}
