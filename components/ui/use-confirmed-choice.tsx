import { type ComponentProps, type ReactNode, useState } from "react";
import { Button } from "./button";
import { Notice } from "./states";

interface ConfirmedChoice<T> {
  /** What is stored now. */
  value: T;
  /** What a choice would mean, and the words of the button that makes it. */
  describe(choice: T): { lead: string; action: string };
  onConfirm(choice: T, onSettled: () => void): void;
}

/** Out of view, the question would leave a select that shows what is not saved. */
const reveal = (question: HTMLElement | null): void => void question?.scrollIntoView({ block: "nearest" });

/**
 * A choice that changes who may do what. One arrow key changes a select, so nothing is saved until the question that
 * then appears is answered. The question is for the value that was stored when it was asked.
 */
export function useConfirmedChoice<T extends string>({
  value,
  describe,
  onConfirm,
}: ConfirmedChoice<T>): {
  select: Pick<ComponentProps<"select">, "value" | "onChange">;
  question: ReactNode;
} {
  const [picked, setPicked] = useState<{ choice: T; over: T; isSent?: boolean }>();
  const choice = picked?.over === value ? picked.choice : value;
  const { lead, action } = describe(choice);
  const confirm = (): void => {
    setPicked({ choice, over: value, isSent: true });
    onConfirm(choice, () => setPicked(undefined));
  };
  return {
    select: { value: choice, onChange: ({ target }) => setPicked({ choice: target.value as T, over: value }) },
    question: choice !== value && (
      <Notice tone="warn">
        <div ref={reveal} role="status" className="flex flex-wrap items-center scroll-my-6 justify-end gap-2">
          <p className="min-w-48 flex-1">{lead}</p>
          <Button className="text-ink" onClick={() => setPicked(undefined)}>
            Cancel
          </Button>
          <Button variant="primary" busy={picked?.isSent} onClick={confirm}>
            {action}
          </Button>
        </div>
      </Notice>
    ),
  };
}
