import { type ReactNode, useState } from "react";
import { useServerAction, useServerData } from "@/components/api/server-data";
import type { KeyView, NewKey } from "@/components/api/types";
import { useDraft } from "@/components/draft/draft-context";
import { EditorsOnly } from "@/components/draft/editors-only";
import { Button } from "@/components/ui/button";
import { ConfirmButton } from "@/components/ui/confirm-button";
import { Checkbox, Input, Select } from "@/components/ui/inputs";
import { List, Section, Time } from "@/components/ui/layout";
import { Badge, Loaded } from "@/components/ui/states";
import { useUnfinished } from "@/components/ui/unfinished";
import { unlessChanged } from "@/components/ui/unless-changed";

function KeyRow({ entry: { id, label, hint, expiresAt, lastUsedAt, tools } }: { entry: KeyView }): ReactNode {
  const { mutate } = useServerAction();
  const isExpired = expiresAt !== undefined && Date.parse(expiresAt) <= Date.now();
  return (
    <li className="flex items-center gap-3 py-2 pr-3 pl-4">
      <div className="min-w-0 flex-1">
        <span className="font-medium">{label}</span>{" "}
        <span className="ml-1 font-mono text-muted text-xs">mk_…{hint}</span>
        <p className="truncate text-muted text-xs">
          {lastUsedAt ? (
            <>
              Last used <Time at={lastUsedAt} />
            </>
          ) : (
            "Never used"
          )}
          {expiresAt && !isExpired && (
            <>
              {" "}
              · expires <Time at={expiresAt} />
            </>
          )}
          {tools && ` · only ${tools.join(", ") || "resources and prompts"}`}
        </p>
      </div>
      {isExpired && <Badge tone="warn">Expired</Badge>}
      <ConfirmButton
        verb="Revoke"
        subject={label}
        lead="Clients that use this key are refused from their next call. This cannot be undone."
        onConfirm={() => mutate({ method: "DELETE", path: `keys/${id}` })}
      />
    </li>
  );
}

export function KeysSection({ busy, onCreate }: { busy: boolean; onCreate(key: NewKey): Promise<unknown> }): ReactNode {
  const keys = useServerData("keys");
  const all = useDraft().definition.tools?.filter(({ hidden }) => !hidden) ?? [];
  const [label, setLabel] = useUnfinished("new key", "");
  const [days, setDays] = useState(0);
  const [tools, setTools] = useState<string[]>();
  const create = (): void => {
    const expiresAt = days > 0 ? new Date(Date.now() + days * 24 * 3_600_000).toISOString() : undefined;
    onCreate({ label: label.trim() || `Key ${(keys.data?.keys.length ?? 0) + 1}`, expiresAt, tools }).then(
      () => setLabel(unlessChanged(label, "")),
      // The refusal has been shown.
      () => {},
    );
  };
  return (
    <Section title="Keys" lead="Give each person or program its own, so that the call log tells them apart.">
      <EditorsOnly className="min-w-0 space-y-3">
        <Loaded query={keys}>
          {(data) => (
            <List>
              {data.keys.map((entry) => (
                <KeyRow key={entry.id} entry={entry} />
              ))}
            </List>
          )}
        </Loaded>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            create();
            event.currentTarget.closest(".overflow-y-auto")?.scrollTo({ top: 0, behavior: "smooth" });
          }}
        >
          <div className="flex gap-2 max-sm:flex-wrap">
            <Input
              aria-label="Key label"
              placeholder="Who or what it is for"
              value={label}
              onChange={({ target }) => setLabel(target.value)}
            />
            <Select
              aria-label="Expiry"
              className="shrink-0"
              value={days}
              onChange={({ target }) => setDays(Number(target.value))}
            >
              {[0, 1, 7, 30, 90, 365].map((each) => (
                <option key={each} value={each}>
                  {each === 0 ? "Never expires" : each === 1 ? "For a day" : `For ${each} days`}
                </option>
              ))}
            </Select>
            <Checkbox
              checked={tools !== undefined}
              onChange={({ target }) => setTools(target.checked ? [] : undefined)}
            >
              Only some tools
            </Checkbox>
            <Button type="submit" busy={busy}>
              Add key
            </Button>
          </div>
          {tools && (
            <div className="mt-1 grid max-h-44 grid-cols-2 sm:grid-cols-3 overflow-y-auto font-mono text-xs">
              {all.map(({ name }) => (
                <Checkbox
                  key={name}
                  className="min-w-0"
                  checked={tools.includes(name)}
                  onChange={({ target }) =>
                    setTools(target.checked ? [...tools, name] : tools.filter((each) => each !== name))
                  }
                >
                  <span className="truncate">{name}</span>
                </Checkbox>
              ))}
            </div>
          )}
        </form>
      </EditorsOnly>
    </Section>
  );
}
