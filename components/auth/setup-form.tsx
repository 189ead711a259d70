"use client";

import type { ReactNode } from "react";
import { send } from "@/components/api/client";
import { Card } from "@/components/shell/card";
import { AccountField, AccountForm } from "./account-form";

export function SetupForm({ token }: { token: string }): ReactNode {
  const submit = async ({ name, email, password }: Record<string, unknown>): Promise<void> => {
    await send("POST", "/api/setup", { token, name, email, password });
    await send("POST", "/api/auth/sign-in/email", { email, password });
  };
  return (
    <Card title="Welcome to Mortise" lead="Create the admin account. It is stored on this machine only.">
      <AccountForm action="Create account" next="/" submit={submit}>
        <AccountField label="Name" name="name" autoComplete="name" autoFocus />
        <AccountField label="Email" name="email" type="email" autoComplete="username" />
        <AccountField
          label="Password"
          name="password"
          type="password"
          autoComplete="new-password"
          minLength={8}
          hint="8 characters or more."
        />
      </AccountForm>
    </Card>
  );
}
