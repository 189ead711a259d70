import { type ReactNode, useState } from "react";
import { useStudioData } from "@/components/api/studio-data";
import { Checkbox, Field, Input } from "@/components/ui/inputs";
import { Loaded } from "@/components/ui/states";
import { useUnfinished } from "@/components/ui/unfinished";
import { unlessChanged } from "@/components/ui/unless-changed";
import { useChangeSettings } from "./use-change-settings";

export function Members({ saved }: { saved: string[] | null }): ReactNode {
  const query = useStudioData("people");
  const change = useChangeSettings();
  // The whole list is sent, so each tick must build on those that are still on their way.
  const [sent, setSent] = useState<string[] | null>();
  const members = sent === undefined ? saved : sent;
  const onChange = (next: string[] | null): void => {
    setSent(next);
    change({ members: next }, { onSettled: () => setSent(undefined) });
  };
  return (
    <div>
      <Checkbox checked={members !== null} onChange={({ target }) => onChange(target.checked ? [] : null)}>
        Admit only chosen people
      </Checkbox>
      {members !== null && (
        <Loaded query={query}>
          {({ people }) => (
            <div className="grid max-h-56 grid-cols-2 overflow-y-auto pl-5">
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
  const [typed, setText] = useUnfinished<string | undefined>("origins", undefined);
  const text = typed ?? saved.join(", ");
  const commit = (): void => {
    const next = [
      ...new Set(
        text
          .split(/[\s,]+/)
          .filter(Boolean)
          .map(originOf),
      ),
    ];
    if (next.join() === saved.join()) setText(undefined);
    else change({ allowedOrigins: next }, { onSaved: () => setText(unlessChanged(typed, undefined)) });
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
          onChange={({ target }) => setText(target.value)}
          onBlur={commit}
          onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
        />
      )}
    </Field>
  );
}
