import type { ReactNode } from "react";
import { CheckedInput } from "@/components/ui/checked-input";
import { Field } from "@/components/ui/inputs";
import { readNames, writeNames } from "@/components/ui/names";
import { groupNameFault } from "@/runtime/definition/names";
import { More } from "./detail-fields";

export function GroupsField({
  groups,
  onChange,
}: {
  groups: string[] | undefined;
  onChange(groups: string[] | undefined): void;
}): ReactNode {
  return (
    <More summary="Who can use it">
      <Field
        label="Only these groups"
        hint="With commas between. With none, it is for everyone who can call the server. The playground ignores this."
      >
        {(id) => (
          <CheckedInput
            keepAs="groups"
            id={id}
            value={writeNames(groups)}
            fault={(text) => readNames(text).map(groupNameFault).find(Boolean)}
            onChange={(text) => onChange(readNames(text).length > 0 ? readNames(text) : undefined)}
          />
        )}
      </Field>
    </More>
  );
}
