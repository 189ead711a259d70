import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { Button } from "@/components/ui/button";
import { envNameFault } from "@/runtime/definition/names";

interface PlaceholderOffersProps {
  /** Anything whose strings are templates. */
  templates: unknown;
  inputs?: string[];
  /** Absent where an input cannot be added. */
  onAddInput?(name: string): void;
}

/** Offers to create each input or variable that a placeholder names and that does not exist. */
export function PlaceholderOffers({ templates, inputs = [], onAddInput }: PlaceholderOffersProps): ReactNode {
  const { store } = useServer();
  const { env = [] } = useDraft().definition;
  const found = [...JSON.stringify(templates).matchAll(/(?<!\\)\{\{[\s#^&{]*(args|env)\.([\w-]+)[\w.\s-]*\}\}/g)];
  const unknown = (scope: string, known: string[]): string[] => [
    ...new Set(
      found
        .filter((match) => match[1] === scope)
        .map((match) => match[2] as string)
        .filter((name) => !known.includes(name)),
    ),
  ];
  const newInputs = onAddInput ? unknown("args", inputs) : [];
  const newVariables = unknown(
    "env",
    env.map(({ name }) => name),
  ).filter((name) => !envNameFault(name));
  return (
    <div className="flex flex-wrap gap-1.5 empty:hidden">
      {newInputs.map((name) => (
        <Button key={name} icon={Plus} onClick={() => onAddInput?.(name)}>
          Create the input {name}
        </Button>
      ))}
      {newVariables.map((name) => {
        // An address is worth reading back. Anything else is safer as a secret.
        const secret = !/(URL|HOST|DOMAIN)$/i.test(name);
        return (
          <Button
            key={`env.${name}`}
            icon={Plus}
            onClick={() => store.editHead({ env: [...env, { name, secret: secret || undefined }] })}
          >
            Create the {secret ? "secret" : "variable"} {name}
          </Button>
        );
      })}
    </div>
  );
}
