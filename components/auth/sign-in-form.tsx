"use client";

import type { ReactNode } from "react";
import { send } from "@/components/api/client";
import { Card } from "@/components/shell/card";
import { AccountField, AccountForm } from "./account-form";

export function SignInForm({ next }: { next: string }): ReactNode {
  return (
    <Card title="Sign in to Mortise" lead="Build, test and host MCP servers.">
      <AccountForm action="Sign in" next={next} submit={(fields) => send("POST", "/api/auth/sign-in/email", fields)}>
        <AccountField label="Email" name="email" type="email" autoComplete="username" autoFocus />
        <AccountField label="Password" name="password" type="password" autoComplete="current-password" />
      </AccountForm>
    </Card>
  );
}
