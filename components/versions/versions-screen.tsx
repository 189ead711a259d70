"use client";

import { History } from "lucide-react";
import type { ReactNode } from "react";
import { useServerAction, useServerData } from "@/components/api/server-data";
import type { VersionView } from "@/components/api/types";
import { Button } from "@/components/ui/button";
import { List, Screen, Section, Time } from "@/components/ui/layout";
import { Badge, Empty, Loaded } from "@/components/ui/states";
import { DraftHistory } from "./draft-history";

function VersionRow({ version: { number, note, publishedBy, createdAt, live } }: { version: VersionView }): ReactNode {
  const action = useServerAction();
  return (
    <li className="flex h-12 items-center gap-4 px-4">
      <span className="w-8 font-medium font-mono">v{number}</span>
      <span className="min-w-0 flex-1 truncate">
        {note} <span className="text-muted">Published by {publishedBy}</span>
      </span>
      <Time at={createdAt} />
      <span className="w-24 text-right">
        {live ? (
          <Badge tone="good">Live</Badge>
        ) : (
          <Button
            aria-label={`Make v${number} live`}
            busy={action.isPending}
            onClick={() => action.mutate({ method: "PUT", path: "live", body: { number } })}
          >
            Make live
          </Button>
        )}
      </span>
    </li>
  );
}

export function VersionsScreen(): ReactNode {
  return (
    <Screen>
      <Section
        title="Versions"
        lead="Each Publish makes a version that never changes. Making an older one live leaves the draft alone."
      >
        <Loaded query={useServerData("versions")}>
          {({ versions }) =>
            versions.length === 0 ? (
              <Empty icon={History} title="Nothing is published yet">
                Press Publish to host this server at a URL.
              </Empty>
            ) : (
              <List>
                {versions.map((version) => (
                  <VersionRow key={version.number} version={version} />
                ))}
              </List>
            )
          }
        </Loaded>
      </Section>
      <DraftHistory />
    </Screen>
  );
}
