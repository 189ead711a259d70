import { useMutation } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import type { ApiError } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Field, Input } from "@/components/ui/inputs";
import { Notice } from "@/components/ui/states";

export function AccountField({
  label,
  hint,
  ...input
}: ComponentProps<"input"> & { label: string; hint?: string }): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(id) => <Input id={id} required className="h-8" {...input} />}
    </Field>
  );
}

export function NewPasswordField({ label }: { label: string }): ReactNode {
  return (
    <AccountField
      label={label}
      name="password"
      type="password"
      autoComplete="new-password"
      minLength={8}
      hint="8 characters or more."
    />
  );
}

interface AccountFormProps {
  action: string;
  /** The page to open once `submit` has signed the person in. */
  next?: string;
  /** What to say instead, for a form that stays on its page. */
  done?: string;
  submit(fields: Record<string, unknown>): Promise<unknown>;
  children: ReactNode;
}

export function AccountForm({ action, next, done, submit, children }: AccountFormProps): ReactNode {
  const { mutate, error, isPending, isSuccess } = useMutation<unknown, ApiError, FormData>({
    mutationFn: (data) => submit(Object.fromEntries(data)),
    onSuccess: () => next && location.assign(next),
  });
  return (
    // POST, so that a submit before the page's script has loaded cannot put the password in the URL.
    <form
      method="post"
      className="space-y-3"
      onSubmit={(event) => {
        event.preventDefault();
        const form = event.currentTarget;
        mutate(new FormData(form), { onSuccess: () => done && form.reset() });
      }}
    >
      {children}
      {error && <Notice tone="bad">{error.issues[0]?.message ?? error.message}</Notice>}
      <div role="status" className="empty:hidden">
        {isSuccess && done && <Notice tone="good">{done}</Notice>}
      </div>
      <Button type="submit" variant="primary" busy={isPending || (isSuccess && !done)} className="h-8 w-full">
        {action}
      </Button>
    </form>
  );
}
