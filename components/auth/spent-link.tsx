import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";

/** `used` finishes "Sign in if you …". */
export function SpentLink({ used }: { used: string }): ReactNode {
  return (
    <Card
      title="This link is no longer valid"
      lead={`It has expired or has been used. Sign in if you ${used}, or ask an admin for another.`}
    >
      <a href="/sign-in" className="block font-medium text-accent hover:underline">
        Sign in
      </a>
    </Card>
  );
}
