"use client";

import { type ReactNode, useState } from "react";
import { useServerAction, useServerData } from "@/components/api/server-data";
import type { KeyView } from "@/components/api/types";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/dialog";
import { Input } from "@/components/ui/inputs";
import { List, Screen, Section, Time } from "@/components/ui/layout";
import { Loaded, Notice } from "@/components/ui/states";
import { ConnectDetails } from "./connect-details";

function KeyRow({ entry: { id, label, hint, createdAt } }: { entry: KeyView }): ReactNode {
  const revoke = useServerAction();
  const [asking, setAsking] = useState(false);
  return (
    <li className="flex h-12 items-center gap-4 px-4">
      <span className="min-w-0 flex-1 truncate font-medium">{label}</span>
      <span className="font-mono text-muted text-xs">mk_…{hint}</span>
      <Time at={createdAt} />
      <Button aria-label={`Revoke ${label}`} onClick={() => setAsking(true)}>
        Revoke
      </Button>
      {asking && (
        <ConfirmDialog
          title={`Revoke ${label}?`}
          lead="Clients that use this key are refused from their next call. This cannot be undone."
          action="Revoke key"
          busy={revoke.isPending}
          onConfirm={() => revoke.mutate({ method: "DELETE", path: `keys/${id}` })}
          onClose={() => setAsking(false)}
        />
      )}
    </li>
  );
}

export function ConnectScreen(): ReactNode {
  const keys = useServerData("keys");
  const unpublished = useServerData("versions").data?.versions.length === 0;
  const create = useServerAction<{ id: string; key: string }>();
  const [label, setLabel] = useState("");
  const createKey = (): void => {
    const body = { label: label.trim() || `Key ${(keys.data?.keys.length ?? 0) + 1}` };
    create.mutate({ method: "POST", path: "keys", body }, { onSuccess: () => setLabel("") });
  };
  const stillValid = keys.data?.keys.some(({ id }) => id === create.data?.id);
  return (
    <Screen>
      <Section title="Connect a client" lead="Clients get the live version. Edits reach them when you publish.">
        {unpublished && <Notice tone="warn">This URL answers once you press Publish.</Notice>}
        <ConnectDetails
          newKey={stillValid ? create.data?.key : undefined}
          createKey={{ busy: create.isPending, onClick: createKey }}
        />
      </Section>
      <Section title="Keys" lead="Give each person or program its own, so that the call log tells them apart.">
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
          className="flex gap-2"
          onSubmit={(event) => {
            event.preventDefault();
            createKey();
            event.currentTarget.closest(".overflow-y-auto")?.scrollTo({ top: 0, behavior: "smooth" });
          }}
        >
          <Input
            aria-label="Key label"
            placeholder="Who or what it is for"
            value={label}
            onChange={({ target }) => setLabel(target.value)}
          />
          <Button type="submit" busy={create.isPending}>
            Add key
          </Button>
        </form>
      </Section>
    </Screen>
  );
}
