"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import type { Person, SystemView, Wall } from "@/components/api/types";
import { ProvidersSection } from "@/components/models/providers-section";
import { StudioShell } from "@/components/shell/studio-shell";
import { Copyable } from "@/components/ui/copy";
import { List, Section } from "@/components/ui/layout";
import { Badge, Loaded, Notice } from "@/components/ui/states";

const ALWAYS: Wall = { up: true };

function WallRow({ title, wall, children }: { title: string; wall: Wall; children: ReactNode }): ReactNode {
  return (
    <li aria-label={title} className="flex items-baseline gap-3 px-4 py-2.5">
      <div className="min-w-0 flex-1">
        <p className="font-medium">{title}</p>
        <p className="text-muted">{children}</p>
        {!wall.up && <p className="wrap-anywhere mt-1 text-warn">{wall.reason}</p>}
      </div>
      <Badge tone={wall.up ? "good" : "warn"}>{wall.up ? "Up" : "Down"}</Badge>
    </li>
  );
}

function WallList({ walls, sandboxes }: SystemView): ReactNode {
  return (
    <List>
      <WallRow title="Deno's permissions" wall={ALWAYS}>
        No files, environment or subprocesses, and only the allowed hosts.
      </WallRow>
      <WallRow title="Bubblewrap" wall={walls.bubblewrap}>
        Code that got past Deno would see none of the machine's data or other processes.
      </WallRow>
      <WallRow title="Memory watch" wall={ALWAYS}>
        A sandbox is stopped when it is found above {sandboxes.memoryMb.toLocaleString()} MB.
      </WallRow>
      <WallRow title="Hard memory limit" wall={walls.hardMemoryLimit}>
        The kernel refuses it more than {sandboxes.hardMemoryMb.toLocaleString()} MB, however fast it asks.
      </WallRow>
      <WallRow title="Ends with the studio" wall={walls.endsWithStudio}>
        If the studio is killed, the kernel ends even a sandbox that is in an endless loop.
      </WallRow>
    </List>
  );
}

function FactList({ release, database, metrics, sandboxes }: SystemView): ReactNode {
  const facts = {
    Release: release,
    Database: database === "sqlite" ? "SQLite" : "PostgreSQL",
    Sandboxes: `${sandboxes.running} running, of ${sandboxes.most} at most`,
    Metrics: metrics ? "At /metrics" : "Off until MORTISE_METRICS_TOKEN is set",
  };
  return (
    <List>
      {Object.entries(facts).map(([name, value]) => (
        <li key={name} className="flex gap-3 px-4 py-2">
          <span className="w-28 text-muted">{name}</span>
          {value}
        </li>
      ))}
    </List>
  );
}

function SsoSection({ issuer, redirectUrl, faults = [] }: SystemView["sso"]): ReactNode {
  const lead = issuer
    ? `Through ${issuer}. Its client must have this redirect URL.`
    : "It is off. Register this redirect URL with your provider, and set MORTISE_OIDC_ISSUER, MORTISE_OIDC_CLIENT_ID and MORTISE_OIDC_CLIENT_SECRET.";
  return (
    <Section title="Single sign-on" lead={lead}>
      <Copyable label="Redirect URL" text={redirectUrl} />
      {faults.map((fault) => (
        <Notice key={fault} tone="warn">
          {fault}
        </Notice>
      ))}
    </Section>
  );
}

export function SystemScreen({ person }: { person: Person }): ReactNode {
  const query = useQuery({
    queryKey: ["/studio", "system"],
    queryFn: () => api<SystemView>("GET", "/system"),
    refetchInterval: 5_000,
  });
  return (
    <StudioShell person={person}>
      <Loaded query={query}>
        {(system) => (
          <>
            <Section title="Walls" lead="What stands between an author's code and this machine.">
              <WallList {...system} />
            </Section>
            <ProvidersSection />
            <SsoSection {...system.sso} />
            <Section title="This studio" lead="With replicas, this page is about the one that answered.">
              <FactList {...system} />
            </Section>
          </>
        )}
      </Loaded>
    </StudioShell>
  );
}
