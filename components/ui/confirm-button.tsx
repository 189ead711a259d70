import { type ReactNode, useState } from "react";
import { Button } from "./button";
import { ConfirmDialog } from "./dialog";

interface ConfirmButtonProps {
  /** Such as "Revoke". */
  verb: string;
  subject: string;
  /** What will follow. */
  lead: string;
  onConfirm(): void;
}

/** For what cannot be undone. */
export function ConfirmButton({ verb, subject, lead, onConfirm }: ConfirmButtonProps): ReactNode {
  const [asking, setAsking] = useState(false);
  const confirm = (): void => {
    setAsking(false);
    onConfirm();
  };
  return (
    <>
      <Button aria-label={`${verb} ${subject}`} onClick={() => setAsking(true)}>
        {verb}
      </Button>
      {asking && (
        <ConfirmDialog
          title={`${verb} ${subject}?`}
          lead={lead}
          action={verb}
          onConfirm={confirm}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
