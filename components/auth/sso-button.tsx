import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { send } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/states";

interface SsoButtonProps {
  next: string;
  /** It links the account that is signed in. */
  link?: boolean;
  /** Why the last try failed. */
  refusal: string | undefined;
  children: ReactNode;
}

export function SsoButton({ next, link, refusal, children }: SsoButtonProps): ReactNode {
  const { mutate, error, isPending, isIdle } = useMutation({
    mutationFn: () => send<{ url: string }>("POST", "/api/sso", { next, link }),
    onSuccess: ({ url }) => location.assign(url),
  });
  const fault = isIdle ? refusal : error?.message;
  return (
    <div className="space-y-3">
      {fault && <Notice tone="bad">{fault}</Notice>}
      <Button variant="primary" busy={isPending} className="h-8 w-full" onClick={() => mutate()}>
        {children}
      </Button>
    </div>
  );
}
