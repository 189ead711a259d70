import { DropdownMenu } from "radix-ui";
import { type ReactNode, useRef } from "react";

export interface MenuChoice {
  label: string;
  hint?: string;
  onSelect(): void;
}

/** `children` is the button that opens it. */
export function Menu({ choices, children }: { choices: MenuChoice[]; children: ReactNode }): ReactNode {
  const chosen = useRef<MenuChoice>(undefined);
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="start"
          sideOffset={4}
          collisionPadding={8}
          className="z-50 min-w-40 rounded-lg border bg-raised p-1 shadow-lg"
          // A choice runs once the menu has closed, so that the focus stays wherever the choice puts it.
          onCloseAutoFocus={(event) => {
            if (chosen.current) event.preventDefault();
            chosen.current?.onSelect();
            chosen.current = undefined;
          }}
        >
          {choices.map((choice) => (
            <DropdownMenu.Item
              key={choice.label}
              onSelect={() => {
                chosen.current = choice;
              }}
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
