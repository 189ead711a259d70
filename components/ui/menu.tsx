import { DropdownMenu } from "radix-ui";
import { type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";

export interface MenuChoice {
  label: string;
  hint?: string;
  onSelect(): void;
}

/** `children` is the button that opens it. */
export function Menu({ choices, children }: { choices: MenuChoice[]; children: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  const trigger = useRef<HTMLButtonElement>(null);
  const hasChosen = useRef(false);
  // The menu closes first and at once, so that the next key already goes where the choice puts the focus.
  const choose = (choice: MenuChoice): void => {
    hasChosen.current = true;
    flushSync(() => setOpen(false));
    trigger.current?.focus();
    choice.onSelect();
  };
  return (
    <DropdownMenu.Root modal={false} open={open} onOpenChange={setOpen}>
      <DropdownMenu.Trigger ref={trigger} asChild>
        {children}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="start"
          sideOffset={4}
          collisionPadding={8}
          className="z-50 min-w-40 rounded-lg border bg-raised p-1 shadow-lg"
          onCloseAutoFocus={(event) => {
            if (hasChosen.current) event.preventDefault();
            hasChosen.current = false;
          }}
        >
          {choices.map((choice) => (
            <DropdownMenu.Item
              key={choice.label}
              onSelect={() => choose(choice)}
              className="cursor-pointer rounded px-2 py-1 outline-none data-highlighted:bg-hover"
            >
              {choice.label}
              {choice.hint && <div className="text-muted text-xs">{choice.hint}</div>}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
