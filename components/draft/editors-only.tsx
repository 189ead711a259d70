import type { ReactNode } from "react";
import { useServer } from "./draft-context";

/** For a viewer, every control inside is disabled. The API would refuse them anyway. */
export function EditorsOnly({
  className = "contents",
  children,
}: {
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <fieldset disabled={!useServer().canEdit} className={className}>
      {children}
    </fieldset>
  );
}
