import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useEffect, useState } from "react";
import { toast } from "sonner";
import { Button, IconButton } from "./button";

interface DialogProps {
  title: string;
  lead: ReactNode;
  /** "window" fills the window, and its contents scroll inside it. */
  wide?: boolean | "more" | "very" | "window";
  /** For a dialog that shows something only once or holds what was typed, which a stray click must not close. */
  sticky?: boolean;
  /** Without it, the dialog came unasked, and stays until a choice is made in it. */
  onClose?(): void;
  children?: ReactNode;
}

const WIDTHS = {
  false: "max-w-md",
  true: "max-w-2xl",
  more: "max-w-3xl",
  very: "max-w-5xl",
  window: "h-[calc(100dvh-2rem)] min-h-120 max-w-[1600px]",
};

/** Open for as long as it is rendered. */
export function Dialog({ title, lead, wide, sticky, onClose, children }: DialogProps): ReactNode {
  const [opener] = useState(() => globalThis.document?.activeElement as HTMLElement | null | undefined);
  useEffect(() => {
    // Earlier toasts would lie over the buttons of a dialog that fills the window.
    if (wide === "window") toast.dismiss();
  }, [wide]);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay
          className={clsx(
            "fixed inset-0 z-40 grid items-start justify-items-center overflow-y-auto bg-black/45 px-4",
            wide === "window" ? "py-4" : "py-[8vh]",
          )}
        >
          <Radix.Content
            onInteractOutside={(event) => sticky && event.preventDefault()}
            onOpenAutoFocus={(event) => {
              if (onClose) return;
              // Keys that were meant for the page must not press a button here.
              event.preventDefault();
              (event.target as HTMLElement).focus();
            }}
            onCloseAutoFocus={() => document.activeElement === document.body && opener?.focus()}
            className={clsx(
              "relative flex w-full min-w-0 flex-col gap-4 rounded-xl border bg-raised p-5 shadow-2xl outline-none",
              WIDTHS[`${wide ?? false}`],
            )}
          >
            <div className="pr-8">
              <Radix.Title className="font-semibold text-base">{title}</Radix.Title>
              <Radix.Description className="mt-1 text-muted">{lead}</Radix.Description>
            </div>
            {children}
            {onClose && (
              <Radix.Close asChild>
                <IconButton icon={X} label="Close" className="absolute top-4 right-4" />
              </Radix.Close>
            )}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

export function DialogActions({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex flex-wrap justify-end gap-2">{children}</div>;
}

interface ConfirmProps extends DialogProps {
  action: string;
  busy?: boolean;
  onConfirm(): void;
  onClose(): void;
}

export function ConfirmDialog({ action, busy, onConfirm, children, ...dialog }: ConfirmProps): ReactNode {
  return (
    <Dialog {...dialog}>
      {children}
      <DialogActions>
        <Button onClick={dialog.onClose}>Cancel</Button>
        <Button variant="danger" busy={busy} onClick={onConfirm}>
          {action}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
