"use client";

import type { ReactNode } from "react";
import { send } from "@/components/api/client";
import { Card } from "@/components/ui/card";
import { AccountForm, NewPasswordField } from "./account-form";

export function ResetForm({ token, email }: { token: string; email: string }): ReactNode {
  const submit = async ({ password }: Record<string, unknown>): Promise<void> => {
    await send("POST", "/api/reset", { token, password });
    await send("POST", "/api/auth/sign-in/email", { email, password });
  };
  return (
    <Card title="Set a new password" lead={`For ${email}.`}>
      <AccountForm action="Set password" next="/" submit={submit}>
        <NewPasswordField label="New password" />
      </AccountForm>
    </Card>
  );
}
