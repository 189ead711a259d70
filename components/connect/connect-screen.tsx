"use client";

import type { ReactNode } from "react";
import { useServerAction, useServerData } from "@/components/api/server-data";
import type { NewKey } from "@/components/api/types";
import { Screen, Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/states";
import { ConnectDetails } from "./connect-details";
import { KeysSection } from "./keys-section";

export function ConnectScreen(): ReactNode {
  const keys = useServerData("keys").data?.keys;
  const unpublished = useServerData("versions").data?.versions.length === 0;
  const paused = useServerData("settings").data?.paused;
  const { mutateAsync, data, isPending: busy } = useServerAction<{ id: string; key: string }>();
  const create = async (body: NewKey): Promise<string> =>
    (await mutateAsync({ method: "POST", path: "keys", body })).key;
  const stillValid = keys?.some(({ id }) => id === data?.id);
  return (
    <Screen>
      <Section title="Connect a client" lead="Clients get the live version. Edits reach them when you publish.">
        {unpublished && <Notice tone="warn">This URL answers once you press Publish.</Notice>}
        {paused && <Notice tone="warn">This server is paused. Resume it under Settings.</Notice>}
        <ConnectDetails
          newKey={stillValid ? data?.key : undefined}
          createKey={{ busy, create: (label) => create({ label }) }}
        />
      </Section>
      <KeysSection busy={busy} onCreate={create} />
    </Screen>
  );
}
