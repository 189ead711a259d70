import { toast } from "sonner";
import { send } from "@/components/api/client";
import { forgetTyped } from "@/components/ui/use-stored";

export const signInHref = (next = "/"): string =>
  next === "/" ? "/sign-in" : `/sign-in?next=${encodeURIComponent(next)}`;

/** `next` is the page to open once someone has signed in again. */
export function signOut(next?: string): void {
  send("POST", "/api/auth/sign-out", {}).then(
    () => {
      forgetTyped();
      location.assign(signInHref(next));
    },
    (error: Error) => toast.error(error.message),
  );
}
