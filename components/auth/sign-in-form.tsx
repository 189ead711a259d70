"use client";

import type { ReactNode } from "react";
import { send } from "@/components/api/client";
import { Card } from "@/components/ui/card";
import { AccountField, AccountForm } from "./account-form";
import { SsoButton } from "./sso-button";

/** The ways to sign in that this studio has. */
export interface SignInWays {
  sso: boolean;
  passwords: boolean;
  /** Why a single sign-on has just failed. */
  refusal?: string;
}

export function SignInForm({ next, ways: { sso, passwords, refusal } }: { next: string; ways: SignInWays }): ReactNode {
  return (
    <Card title="Sign in to Mortise" lead="Build, test and host MCP servers.">
      {sso && (
        <SsoButton next={next} refusal={refusal}>
          Continue with single sign-on
        </SsoButton>
      )}
      {sso && passwords && <p className="border-t pt-4 text-muted">Or use a password.</p>}
      {passwords && (
        <AccountForm action="Sign in" next={next} submit={(fields) => send("POST", "/api/auth/sign-in/email", fields)}>
          <AccountField label="Email" name="email" type="email" autoComplete="username" autoFocus={!sso} />
          <AccountField label="Password" name="password" type="password" autoComplete="current-password" />
        </AccountForm>
      )}
      <p className="text-muted text-xs">
        {passwords && "No account, or a forgotten password? Ask an admin of this studio for a link. "}An admin who is
        locked out runs <code className="whitespace-nowrap">mortise reset-password</code> on its machine.
      </p>
    </Card>
  );
}
