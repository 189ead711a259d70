"use client";

import { type ReactNode, useState } from "react";
import { send } from "@/components/api/client";
import { useStudioAction, useStudioData } from "@/components/api/studio-data";
import type { AccountView, Person } from "@/components/api/types";
import { AccountField, AccountForm, NewPasswordField } from "@/components/auth/account-form";
import type { SignInWays } from "@/components/auth/sign-in-form";
import { SsoButton } from "@/components/auth/sso-button";
import { ConnectionsSection } from "@/components/personal/own-values";
import { StudioShell } from "@/components/shell/studio-shell";
import { Button } from "@/components/ui/button";
import { ConfirmButton } from "@/components/ui/confirm-button";
import { Input } from "@/components/ui/inputs";
import { Line, List, Section, Time } from "@/components/ui/layout";
import { ShownOnce } from "@/components/ui/shown-once";
import { Badge, Loaded } from "@/components/ui/states";
import { unlessChanged } from "@/components/ui/unless-changed";
import { AgentSection } from "./agent-section";
import { UsableServers } from "./usable-servers";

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

function Password(): ReactNode {
  const change = ({ currentPassword, password }: Record<string, unknown>): Promise<unknown> =>
    send("POST", "/api/auth/change-password", { currentPassword, newPassword: password });
  return (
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
  );
}

function SingleSignOn({
  account: { linked, email, groups },
  refusal,
}: {
  account: AccountView;
  refusal?: string;
}): ReactNode {
  const lead = linked
    ? `This account is linked, as ${email}. ${groups.length > 0 ? `Your groups are ${groups.join(", ")}.` : "You are in no group."}`
    : "Link this account, and sign in through your company from then on.";
  return (
    <Section title="Single sign-on" lead={lead}>
      <div className="max-w-xs">
        <SsoButton link next="/account" refusal={refusal}>
          {linked ? "Read my groups again" : "Link this account"}
        </SsoButton>
      </div>
    </Section>
  );
}

export function AccountScreen({
  person,
  account,
  ways,
}: {
  person: Person;
  account: AccountView | undefined;
  ways: SignInWays;
}): ReactNode {
  return (
    <StudioShell person={person}>
      <UsableServers />
      <ConnectionsSection />
      <Grants />
      <Tokens person={person} />
      {(person.role === "editor" || person.role === "admin") && <AgentSection />}
      {ways.sso && account && <SingleSignOn account={account} refusal={ways.refusal} />}
      {ways.passwords && account?.hasPassword && <Password />}
    </StudioShell>
  );
}
