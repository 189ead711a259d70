import { type ReactNode, useState } from "react";
import { useStudioData } from "@/components/api/studio-data";
import { ConfirmDialog } from "@/components/ui/dialog";
import { Checkbox, Field, Input } from "@/components/ui/inputs";
import { Loaded } from "@/components/ui/states";
import { useUnfinished } from "@/components/ui/unfinished";
import { useChangeSettings } from "./use-change-settings";

export function Members({ saved, former }: { saved: string[] | null; former: string[] }): ReactNode {
  const query = useStudioData("people");
  const change = useChangeSettings();
  // Each tick builds on those that are still on their way.
  const [sent, setSent] = useState<string[] | null>();
  const members = sent === undefined ? saved : sent;
  const [setAside, setSetAside] = useState<string[] | null>(null);
  const onChange = (next: string[] | null): void => {
    setSent(next);
    if (next === null) setSetAside(members);
    change({ members: next, base: { members } }, { onSettled: () => setSent(undefined) });
  };
  const [asking, setAsking] = useState(false);
  return (
    <div>
      <Checkbox
        checked={members !== null}
        onChange={({ target }) => (target.checked ? onChange((sent === null && setAside) || former) : setAsking(true))}
      >
        Admit only chosen people
      </Checkbox>
      {asking && (
        <ConfirmDialog
          title="Admit everyone who has an account?"
          lead="It applies to the next call. The list is kept, and comes back if you tick this again."
          action="Admit everyone"
          onConfirm={() => {
            setAsking(false);
            onChange(null);
          }}
          onClose={() => setAsking(false)}
        />
      )}
      {members !== null && (
        <Loaded query={query}>
          {({ people }) => (
            <div className="grid max-h-56 grid-cols-1 overflow-y-auto pl-5 sm:grid-cols-2">
              {people.map(({ id, name, email }) => (
                <Checkbox
                  key={id}
                  className="min-w-0"
                  checked={members.includes(id)}
                  onChange={({ target }) =>
                    onChange(target.checked ? [...members, id] : members.filter((each) => each !== id))
                  }
                >
                  {name} <span className="truncate text-muted">{email}</span>
                </Checkbox>
              ))}
            </div>
          )}
        </Loaded>
      )}
    </div>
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
