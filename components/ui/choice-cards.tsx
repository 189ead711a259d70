import clsx from "clsx";
import { type ReactNode, useId } from "react";

interface ChoiceCardsProps<Choice> {
  label: string;
  choices: readonly Choice[];
  value: Choice;
  /** Groups that share one are a single choice. */
  name?: string;
  onChange(choice: NoInfer<Choice>): void;
}

/** Radio buttons with room to explain each choice. */
export function ChoiceCards<Choice extends { label: string; hint: string }>({
  label,
  choices,
  value,
  name: shared,
  onChange,
}: ChoiceCardsProps<Choice>): ReactNode {
  const own = useId();
  return (
    <fieldset
      className={clsx(
        "grid grid-cols-2 gap-2",
        choices.length > 5 ? "sm:grid-cols-3" : "sm:auto-cols-fr sm:grid-flow-col sm:grid-cols-none",
      )}
    >
      <legend className="mb-1 font-medium text-muted text-xs">{label}</legend>
      {choices.map((choice) => (
        <label
          key={choice.label}
          className="relative rounded-lg border border-edge p-3 hover:bg-hover has-checked:border-accent has-checked:bg-accent/5 has-focus-visible:outline-2 has-focus-visible:outline-accent"
        >
          <input
            type="radio"
            name={shared ?? own}
            className="absolute inset-0 size-full cursor-pointer opacity-0"
            checked={choice === value}
            onChange={() => onChange(choice)}
          />
          <span className="block font-medium">{choice.label}</span>
          <span className="block text-muted text-xs">{choice.hint}</span>
        </label>
      ))}
    </fieldset>
  );
}
