import { type ReactNode, useId } from "react";
import { useDraft } from "@/components/draft/draft-context";
import { Input } from "@/components/ui/inputs";
import { CALLER_FIELDS } from "@/runtime/definition/template";

interface TemplateInputProps {
  label: string;
  id?: string;
  placeholder?: string;
  /** The names of the item's arguments. */
  inputs?: string[];
  value: string;
  onChange(value: string): void;
}

/** Offers to finish a placeholder that is being typed at the end of the text. */
export function TemplateInput({ label, inputs = [], value, onChange, ...rest }: TemplateInputProps): ReactNode {
  const { env = [] } = useDraft().definition;
  const list = useId();
  const lead = value === "" ? "" : /^(.*)\{\{[@\w.]*$/.exec(value)?.[1];
  const names = [
    ...inputs.map((name) => `args.${name}`),
    ...env.map(({ name }) => `env.${name}`),
    ...CALLER_FIELDS.map((field) => `@caller.${field}`),
  ];
  return (
    <>
      <Input
        {...rest}
        aria-label={label}
        list={list}
        className="font-mono"
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
      <datalist id={list}>
        {lead !== undefined && names.map((name) => <option key={name} value={`${lead}{{${name}}}`} />)}
      </datalist>
    </>
  );
}
