"use client";

import type { ReactNode } from "react";
import { send } from "@/components/api/client";
import { Card } from "@/components/ui/card";
import { AccountField, AccountForm, NewPasswordField } from "./account-form";

interface JoinFormProps {
  route: "setup" | "join";
  token: string;
  /** The one that the invitation names. */
  email?: string;
  lead: string;
}

/** Makes an account from a one-time link: the first admin's, or an invitation. */
export function JoinForm({ route, token, email: invited, lead }: JoinFormProps): ReactNode {
  const submit = async ({ name, email, password }: Record<string, unknown>): Promise<void> => {
    await send("POST", `/api/${route}`, { token, name, email, password });
    await send("POST", "/api/auth/sign-in/email", { email, password });
  };
  return (
    <Card title="Welcome to Mortise" lead={lead}>
      <AccountForm action="Create account" next="/" submit={submit}>
        <AccountField label="Name" name="name" autoComplete="name" autoFocus />
        <AccountField
          label="Email"
          name="email"
          type="email"
          autoComplete="username"
          defaultValue={invited}
          readOnly={Boolean(invited)}
        />
        <NewPasswordField label="Password" />
      </AccountForm>
    </Card>
  );
}
