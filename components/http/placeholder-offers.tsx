import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { Button } from "@/components/ui/button";
import { envNameFault, labelFault } from "@/runtime/definition/names";
import type { Reference } from "@/runtime/references/reference";

interface PlaceholderOffersProps {
  references: Reference[];
  inputs?: string[];
  /** Absent where an input cannot be added. */
  onAddInput?(name: string): void;
}

/** Offers to create each input or variable that a placeholder names and that does not exist. */
export function PlaceholderOffers({ references, inputs = [], onAddInput }: PlaceholderOffersProps): ReactNode {
  const { store } = useServer();
  const { env = [] } = useDraft().definition;
  const unknown = (kind: Reference["kind"], known: string[]): string[] => [
    ...new Set(
      references
        // A field inside an input is not an input of its own.
        .filter(({ within = [] }) => within.length === 0)
        .filter((each) => each.kind === kind && !each.lenient && !labelFault(each.name) && !known.includes(each.name))
        .map(({ name }) => name),
    ),
  ];
  const newInputs = onAddInput ? unknown("input", inputs) : [];
  const newVariables = unknown(
    "variable",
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
