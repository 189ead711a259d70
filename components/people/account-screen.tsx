"use client";

import { type ReactNode, useState } from "react";
import { send } from "@/components/api/client";
import { useStudioAction, useStudioData } from "@/components/api/studio-data";
import type { Person } from "@/components/api/types";
import { AccountField, AccountForm, NewPasswordField } from "@/components/auth/account-form";
import { StudioShell } from "@/components/shell/studio-shell";
import { Button } from "@/components/ui/button";
import { ConfirmButton } from "@/components/ui/confirm-button";
import { Copyable } from "@/components/ui/copy";
import { Input } from "@/components/ui/inputs";
import { Line, List, Section, Time } from "@/components/ui/layout";
import { ShownOnce } from "@/components/ui/shown-once";
import { Badge, Loaded } from "@/components/ui/states";
import { unlessChanged } from "@/components/ui/unless-changed";

function Servers(): ReactNode {
  return (
    <Section
      title="Servers that you can use"
      lead="Paste a URL into Claude, ChatGPT or another client, and sign in when it asks."
    >
      <Loaded query={useStudioData("me")}>
        {({ servers }) =>
          servers.length === 0 ? (
            <p className="text-muted">None yet. A server is listed here once it is published with OAuth.</p>
          ) : (
            servers.map(({ name, url }) => <Copyable key={name} label={`URL of ${name}`} text={url} />)
          )
        }
      </Loaded>
    </Section>
  );
}

function Grants(): ReactNode {
  const { mutate } = useStudioAction();
  return (
    <Section title="Connected clients" lead="Each may call one server in your name.">
      <Loaded query={useStudioData("me/grants")}>
        {({ grants }) =>
          grants.length === 0 ? (
            <p className="text-muted">You have approved none.</p>
          ) : (
            <List>
              {grants.map(({ id, client, server, renewedAt }) => (
                <Line key={id}>
                  <span className="min-w-0 flex-1 truncate font-medium">{client}</span>
                  <Badge>{server}</Badge>
                  <Time at={renewedAt} />
                  <ConfirmButton
                    verb="Disconnect"
                    subject={client}
                    lead={`It can no longer call ${server}, until you approve it again.`}
                    onConfirm={() => mutate({ method: "DELETE", path: `me/grants/${id}` })}
                  />
                </Line>
              ))}
            </List>
          )
        }
      </Loaded>
    </Section>
  );
}

function Tokens({ person }: { person: Person }): ReactNode {
  const query = useStudioData("me/tokens");
  const [label, setLabel] = useState("");
  const create = useStudioAction<{ token: string }>();
  const { mutate } = useStudioAction();
  // A member has no use for a token, but may still have some from a higher role.
  const isMember = person.role === "member";
  if (isMember && !query.data?.tokens.length) return null;
  return (
    <Section title="API tokens" lead="For scripts and the mortise command. A token can do whatever you can.">
      <Loaded query={query}>
        {({ tokens }) => (
          <List>
            {tokens.map((token) => (
              <Line key={token.id}>
                <span className="min-w-0 flex-1 truncate font-medium">{token.label}</span>
                <span className="text-muted">
                  {token.lastUsedAt ? (
                    <>
                      Last used <Time at={token.lastUsedAt} />
                    </>
                  ) : (
                    "Never used"
                  )}
                </span>
                <ConfirmButton
                  verb="Revoke"
                  subject={token.label}
                  lead="Whatever uses it is refused at once."
                  onConfirm={() => mutate({ method: "DELETE", path: `me/tokens/${token.id}` })}
                />
              </Line>
            ))}
          </List>
        )}
      </Loaded>
      <form
        hidden={isMember}
        className="flex gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          create.mutate(
            { method: "POST", path: "me/tokens", body: { label } },
            { onSuccess: () => setLabel(unlessChanged(label, "")) },
          );
        }}
      >
        <Input
          required
          aria-label="Token label"
          placeholder="What it is for"
          value={label}
          onChange={({ target }) => setLabel(target.value)}
        />
        <Button type="submit" busy={create.isPending}>
          Make a token
        </Button>
      </form>
      {create.data && (
        <ShownOnce
          title="API token"
          lead="Send it as a bearer token, or put it in MORTISE_TOKEN."
          text={create.data.token}
          onClose={create.reset}
        />
      )}
    </Section>
  );
}

export function AccountScreen({ person }: { person: Person }): ReactNode {
  const change = ({ currentPassword, password }: Record<string, unknown>): Promise<unknown> =>
    send("POST", "/api/auth/change-password", { currentPassword, newPassword: password });
  return (
    <StudioShell person={person}>
      <Servers />
      <Grants />
      <Tokens person={person} />
      <Section title="Password" lead="Changing it signs you out everywhere else.">
        <div className="max-w-xs">
          <AccountForm
            action="Change password"
            done="Your password is changed, and you are signed out everywhere else."
            submit={change}
          >
            <AccountField
              label="Current password"
              name="currentPassword"
              type="password"
              autoComplete="current-password"
            />
            <NewPasswordField label="New password" />
          </AccountForm>
        </div>
      </Section>
    </StudioShell>
  );
}
