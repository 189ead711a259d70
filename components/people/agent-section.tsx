import { type ReactNode, useEffect, useState } from "react";
import { Copyable } from "@/components/ui/copy";
import { Section } from "@/components/ui/layout";

export function AgentSection(): ReactNode {
  const [origin, setOrigin] = useState("");
  useEffect(() => setOrigin(location.origin), []);
  return (
    <Section
      title="Let an agent build servers"
      lead="Make a token above, and put it in this command. Other hosts take the same URL and header."
    >
      <Copyable
        label="Command for Claude Code"
        text={`claude mcp add --transport http mortise ${origin}/api/v1/mcp --header "Authorization: Bearer TOKEN"`}
      />
    </Section>
  );
}
