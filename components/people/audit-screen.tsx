"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import type { AuditView, Person } from "@/components/api/types";
import { StudioShell } from "@/components/shell/studio-shell";
import { Button } from "@/components/ui/button";
import { List, Section, Time } from "@/components/ui/layout";
import { Badge, Loaded } from "@/components/ui/states";
import { own } from "@/runtime/definition/json";

const VERBS: Record<string, string> = {
  "version.publish": "published",
  "version.live": "made live",
  "draft.restore": "restored the draft from",
  "server.create": "created",
  "server.delete": "deleted",
  "settings.change": "changed the settings",
  "host.approve": "approved the host",
  "env.set": "set",
  "env.delete": "cleared",
  "key.create": "made the key",
  "key.revoke": "revoked the key",
  "token.create": "made the API token",
  "token.revoke": "revoked the API token",
  "grant.revoke": "disconnected",
  "invitation.create": "invited",
  "invitation.withdraw": "withdrew the invitation of",
  "person.join": "joined:",
  "person.remove": "removed",
  "role.change": "changed the role of",
  "password.link": "made a reset link for",
  "password.reset": "reset the password of",
};

/** `{"timeoutMs":5000}` as "timeoutMs to 5000". A long entry is cut short, and so is not parsed. */
const settingsInWords = (json: string): string =>
  json.replace(/^\{|\}$/g, "").replace(/(^|,)"(\w+)":/g, (_all, comma, key) => `${comma && ", "}${key} to `);

export function AuditScreen({ person }: { person: Person }): ReactNode {
  const query = useInfiniteQuery({
    queryKey: ["/studio", "audit"],
    queryFn: ({ pageParam }) =>
      api<{ entries: AuditView[]; nextCursor?: string }>("GET", `/audit${pageParam && `?cursor=${pageParam}`}`),
    initialPageParam: "",
    getNextPageParam: ({ nextCursor }) => nextCursor,
  });
  return (
    <StudioShell person={person}>
      <Section title="Audit trail" lead="Who published, and who changed a secret, a key, a setting or a role.">
        <Loaded query={query}>
          {({ pages }) => (
            <List>
              {pages
                .flatMap(({ entries }) => entries)
                .map(({ id, at, actor, action, server, subject }) => (
                  <li key={id} className="flex items-baseline gap-3 px-4 py-2">
                    <span className="wrap-anywhere min-w-0 flex-1">
                      <span className="font-medium">{actor.name}</span>{" "}
                      <span className="text-muted">{own(VERBS, action) ?? action}</span>{" "}
                      {action === "settings.change" ? settingsInWords(subject) : subject}
                    </span>
                    {server && <Badge>{server}</Badge>}
                    <Time at={at} />
                  </li>
                ))}
            </List>
          )}
        </Loaded>
        {query.hasNextPage && (
          <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
            Show older entries
          </Button>
        )}
      </Section>
    </StudioShell>
  );
}
