import type { ReactNode } from "react";
import { useIsSignedOut } from "@/components/api/session";
import { signInHref } from "@/components/auth/sign-out";

/** The sign-in opens in another tab, so that whatever is typed in this one stays. */
export function SignedOutBanner(): ReactNode {
  if (!useIsSignedOut()) return null;
  return (
    <p role="alert" className="border-b bg-warn/10 px-4 py-1.5 text-warn">
      You are signed out. What you have typed stays here, and you can go on once you{" "}
      <a href={signInHref(location.pathname)} target="_blank" rel="noreferrer" className="font-medium underline">
        sign in again
      </a>
      .
    </p>
  );
}
