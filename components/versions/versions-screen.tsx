"use client";

import { History } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useServerData } from "@/components/api/server-data";
import type { VersionView } from "@/components/api/types";
import { EditorsOnly } from "@/components/draft/editors-only";
import { Button } from "@/components/ui/button";
import { Line, List, Screen, Section, Time } from "@/components/ui/layout";
import { Badge, Empty, Loaded } from "@/components/ui/states";
import { CompareDialog } from "./compare-dialog";
import { DraftHistory } from "./draft-history";
import { MakeLiveButton } from "./make-live-button";
import { RestoreDialog } from "./restore-dialog";

function VersionRow({
  version: { number, note, publishedBy, createdAt, live },
  sources,
}: {
  version: VersionView;
  sources: string[];
}): ReactNode {
  const [restoring, setRestoring] = useState(false);
  const [comparing, setComparing] = useState(false);
  return (
    <Line>
      <span className="min-w-0 flex-1 truncate" title={note ?? undefined}>
        <span className="inline-block min-w-8 pr-1 font-medium font-mono">v{number}</span>
        {note} <span className="text-muted">Published by {publishedBy}</span>
      </span>
      <Time at={createdAt} />
      <Button variant="quiet" aria-label={`Compare v${number}`} onClick={() => setComparing(true)}>
        Compare
      </Button>
      {comparing && (
        <CompareDialog
          sources={sources}
          first={number > 1 ? [`v${number - 1}`, `v${number}`] : ["v1", "draft"]}
          onClose={() => setComparing(false)}
        />
      )}
      {restoring && <RestoreDialog source={{ version: number }} onClose={() => setRestoring(false)} />}
      <EditorsOnly>
        <Button variant="quiet" aria-label={`Restore v${number} into the draft`} onClick={() => setRestoring(true)}>
          Restore
        </Button>
        <span className="w-20 shrink-0 text-right">
          {live ? <Badge tone="good">Live</Badge> : <MakeLiveButton number={number} />}
        </span>
      </EditorsOnly>
    </Line>
  );
}

export function VersionsScreen(): ReactNode {
  return (
    <Screen>
      <Section
        title="Versions"
        lead="Each Publish makes a version that never changes. Making an older one live leaves the draft alone, and restoring one changes only the draft."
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
                  <VersionRow
                    key={version.number}
                    version={version}
                    sources={["draft", ...versions.map(({ number }) => `v${number}`)]}
                  />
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
