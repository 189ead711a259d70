"use client";

import type { ReactNode } from "react";
import { send } from "@/components/api/client";
import { Card } from "@/components/ui/card";
import { AccountField, AccountForm } from "./account-form";

export function SignInForm({ next }: { next: string }): ReactNode {
  return (
    <Card title="Sign in to Mortise" lead="Build, test and host MCP servers.">
      <AccountForm action="Sign in" next={next} submit={(fields) => send("POST", "/api/auth/sign-in/email", fields)}>
        <AccountField label="Email" name="email" type="email" autoComplete="username" autoFocus />
        <AccountField label="Password" name="password" type="password" autoComplete="current-password" />
      </AccountForm>
      <p className="text-muted text-xs">
        No account, or a forgotten password? Ask an admin of this studio for a link. An admin who is locked out runs{" "}
        <code className="whitespace-nowrap">mortise reset-password</code> on its machine.
      </p>
    </Card>
  );
}
