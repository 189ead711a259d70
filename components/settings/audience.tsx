import { type ReactNode, useState } from "react";
import { ConfirmDialog } from "@/components/ui/dialog";
import { Checkbox, Field, Input } from "@/components/ui/inputs";
import { readNames, writeNames } from "@/components/ui/names";
import { useUnfinished } from "@/components/ui/unfinished";
import { ChosenPeople } from "./chosen-people";
import { useChangeSettings } from "./use-change-settings";

export function Members({
  saved,
  former,
  groups,
}: {
  saved: string[] | null;
  former: string[];
  groups: string[] | null;
}): ReactNode {
  const change = useChangeSettings();
  // Each tick builds on those that are still on their way.
  const [sent, setSent] = useState<string[] | null>();
  const members = sent === undefined ? saved : sent;
  const [setAside, setSetAside] = useState<string[] | null>(null);
  const onChange = (next: string[] | null): void => {
    setSent(next);
    if (next === null) setSetAside(members);
    change(
      { members: next, ...(next === null && groups && { groups: null }), base: { members, groups } },
      { onSettled: () => setSent(undefined) },
    );
  };
  const isLimited = members !== null || (groups !== null && sent !== null);
  const [asking, setAsking] = useState(false);
  return (
    <div>
      <Checkbox
        checked={isLimited}
        onChange={({ target }) => (target.checked ? onChange((sent === null && setAside) || former) : setAsking(true))}
      >
        Admit only chosen people
      </Checkbox>
      {asking && (
        <ConfirmDialog
          title="Admit everyone who has an account?"
          lead="It applies to the next call. The list of people is kept, without the groups, and comes back if you tick this again."
          action="Admit everyone"
          onConfirm={() => {
            setAsking(false);
            onChange(null);
          }}
          onClose={() => setAsking(false)}
        />
      )}
      {isLimited && (
        <>
          <ChosenPeople ids={members ?? []} onChange={onChange} />
          <Groups saved={groups} />
        </>
      )}
    </div>
  );
}

function Groups({ saved }: { saved: string[] | null }): ReactNode {
  const change = useChangeSettings();
  const [typed, setTyped] = useUnfinished<{ text: string; over: string[] | null } | undefined>(
    "typed groups",
    undefined,
  );
  const { text, over } = typed ?? { text: writeNames(saved), over: saved };
  const commit = (): void => {
    const next = readNames(text);
    const onSaved = (): void => setTyped((now) => (now === typed ? undefined : now && { ...now, over: next }));
    // An empty list admits nobody, where null could admit everyone.
    if (writeNames(next) === writeNames(over)) setTyped(undefined);
    else change({ groups: next, base: { groups: over } }, { onSaved });
  };
  return (
    <Field
      label="And everyone in these groups"
      hint={typed ? "Press Enter to save." : "With commas between."}
      className="mt-2 pl-5"
    >
      {(id) => (
        <Input
          id={id}
          value={text}
          onChange={({ target }) => setTyped({ text: target.value, over })}
          onBlur={commit}
          onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
        />
      )}
    </Field>
  );
}

/** People paste a page's address, so one gives its origin. */
const originOf = (typed: string): string =>
  /^https?:\/\//i.test(typed) && URL.canParse(typed) ? new URL(typed).origin : typed;

export function Origins({ saved }: { saved: string[] }): ReactNode {
  const change = useChangeSettings();
  // The list that it was typed over goes with the text, so that only what was typed is changed.
  const [typed, setTyped] = useUnfinished<{ text: string; over: string[] } | undefined>("typed origins", undefined);
  const { text, over } = typed ?? { text: saved.join(", "), over: saved };
  const commit = (): void => {
    const next = [
      ...new Set(
        text
          .split(/[\s,]+/)
          .filter(Boolean)
          .map(originOf),
      ),
    ];
    const onSaved = (): void => setTyped((now) => (now === typed ? undefined : now && { ...now, over: next }));
    if (next.join() === over.join()) setTyped(undefined);
    else change({ allowedOrigins: next, base: { allowedOrigins: over } }, { onSaved });
  };
  return (
    <Field
      label="Web pages that may call it"
      hint={`Their origins, with commas between. ${text === saved.join(", ") ? "Only a client that runs in a browser needs this." : "Press Enter to save."}`}
    >
      {(id) => (
        <Input
          id={id}
          className="font-mono"
          placeholder="https://app.example.com"
          value={text}
          onChange={({ target }) => setTyped({ text: target.value, over })}
          onBlur={commit}
          onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
        />
      )}
    </Field>
  );
}
