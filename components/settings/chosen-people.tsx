import type { ReactNode } from "react";
import { useStudioData } from "@/components/api/studio-data";
import type { PersonView } from "@/components/api/types";
import { Checkbox } from "@/components/ui/inputs";
import { Loaded } from "@/components/ui/states";

interface ChosenPeopleProps {
  ids: string[];
  /** Who is offered, beside those already chosen. */
  offers?(person: PersonView): boolean;
  /** Someone whose tick cannot be taken away here. */
  keptId?: string;
  onChange(ids: string[]): void;
}

export function ChosenPeople({ ids, offers = () => true, keptId, onChange }: ChosenPeopleProps): ReactNode {
  return (
    <Loaded query={useStudioData("people")}>
      {({ people }) => (
        <div className="grid max-h-56 grid-cols-1 overflow-y-auto pl-5 sm:grid-cols-2">
          {people
            .filter((person) => offers(person) || ids.includes(person.id))
            .map(({ id, name, email }) => (
              <Checkbox
                key={id}
                className="min-w-0"
                checked={ids.includes(id)}
                disabled={id === keptId}
                onChange={({ target }) => onChange(target.checked ? [...ids, id] : ids.filter((each) => each !== id))}
              >
                {name} <span className="truncate text-muted">{email}</span>
              </Checkbox>
            ))}
        </div>
      )}
    </Loaded>
  );
}
