import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useStudioAction, useStudioData } from "@/components/api/studio-data";
import type { ProviderView } from "@/components/api/types";
import { Button } from "@/components/ui/button";
import { ConfirmButton } from "@/components/ui/confirm-button";
import { Line, List, Section } from "@/components/ui/layout";
import { KINDS, ProviderDialog } from "./provider-dialog";

export function ProvidersSection(): ReactNode {
  const { providers = [] } = useStudioData("providers").data ?? {};
  const action = useStudioAction();
  const [open, setOpen] = useState<{ old?: ProviderView }>();
  return (
    <Section title="Models" lead="Chat and evals ask these providers. With none, nothing is sent to any model.">
      <List>
        {providers.map((provider) => (
          <Line key={provider.name}>
            <div className="min-w-0 flex-1">
              <p className="truncate">
                <span className="font-medium">{provider.name}</span>{" "}
                <span className="text-muted">{provider.baseUrl ?? KINDS[provider.kind]}</span>
              </p>
              <p className="wrap-anywhere font-mono text-muted text-xs">{provider.models.join(", ")}</p>
            </div>
            <Button aria-label={`Change ${provider.name}`} onClick={() => setOpen({ old: provider })}>
              Change
            </Button>
            <ConfirmButton
              verb="Remove"
              subject={provider.name}
              lead="Its key is erased, and its models can no longer be asked."
              onConfirm={() => action.mutate({ method: "DELETE", path: `providers/${provider.name}` })}
            />
          </Line>
        ))}
      </List>
      <Button icon={Plus} onClick={() => setOpen({})}>
        Add a provider
      </Button>
      {open && <ProviderDialog {...open} onClose={() => setOpen(undefined)} />}
    </Section>
  );
}
