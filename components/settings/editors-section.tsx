import { type ReactNode, useState } from "react";
import { useStudioData } from "@/components/api/studio-data";
import { ConfirmDialog } from "@/components/ui/dialog";
import { Checkbox } from "@/components/ui/inputs";
import { Section } from "@/components/ui/layout";
import { ChosenPeople } from "./chosen-people";
import { useChangeSettings } from "./use-change-settings";

export function EditorsSection({ saved }: { saved: string[] | null }): ReactNode {
  const me = useStudioData("me").data;
  const change = useChangeSettings();
  // Each tick builds on those that are still on their way.
  const [sent, setSent] = useState<string[] | null>();
  const editors = sent === undefined ? saved : sent;
  const [asking, setAsking] = useState(false);
  const onChange = (next: string[] | null): void => {
    setAsking(false);
    setSent(next);
    change({ editors: next, base: { editors } }, { onSettled: () => setSent(undefined) });
  };
  const ownId = me?.role === "admin" ? undefined : me?.id;
  return (
    <Section title="Who works on it" lead="Whoever can change a server can get at its secrets. Admins always can.">
      <div>
        <Checkbox
          checked={editors !== null}
          disabled={!me}
          onChange={({ target }) => (target.checked ? onChange(ownId ? [ownId] : []) : setAsking(true))}
        >
          Only chosen editors can see and change it
        </Checkbox>
        {editors && (
          <ChosenPeople ids={editors} offers={({ role }) => role === "editor"} keptId={ownId} onChange={onChange} />
        )}
      </div>
      {asking && (
        <ConfirmDialog
          title="Open it to every editor and viewer?"
          lead="Every editor can then change it and get at its secrets, and every viewer can read its calls. The list is not kept."
          action="Open it"
          onConfirm={() => onChange(null)}
          onClose={() => setAsking(false)}
        />
      )}
    </Section>
  );
}
