import type { ReactNode } from "react";
import { useServer } from "@/components/draft/draft-context";
import { Link } from "@/components/ui/link";
import { Empty } from "@/components/ui/states";

export function NoProvider(): ReactNode {
  return (
    <Empty title="No model is set up">
      An admin adds Anthropic, OpenAI, Google or a local model on the System page. Until then, nothing is sent to any.
      {useServer().role === "admin" && (
        <Link href="/system" className="text-accent hover:underline">
          Add a provider
        </Link>
      )}
    </Empty>
  );
}
