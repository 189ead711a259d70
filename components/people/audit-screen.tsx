"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { fieldLabel } from "@/components/api/field-label";
import { useStudioData } from "@/components/api/studio-data";
import type { AuditView, Person, PersonView } from "@/components/api/types";
import { StudioShell } from "@/components/shell/studio-shell";
import { Button } from "@/components/ui/button";
import { Line, List, Section, Time } from "@/components/ui/layout";
import { Badge, Loaded } from "@/components/ui/states";
import { own } from "@/runtime/definition/json";

const VERBS: Record<string, string> = {
  "version.publish": "published",
  "version.live": "made live",
  "draft.restore": "restored the draft from",
  "server.create": "created",
  "server.delete": "deleted",
  "settings.change": "changed",
  "host.approve": "approved the host",
  "env.set": "set",
  "env.delete": "cleared",
  "personal.set": "connected their own",
  "personal.delete": "withdrew their own",
  "key.create": "made the key",
  "key.revoke": "revoked the key",
  "token.create": "made the API token",
  "token.revoke": "revoked the API token",
  "grant.approve": "connected",
  "grant.revoke": "disconnected",
  "invitation.create": "invited",
  "invitation.withdraw": "withdrew the invitation of",
  "person.join": "joined:",
  "person.remove": "removed",
  "role.change": "changed the role of",
  "groups.change": "changed the groups of",
  "email.verify": "verified the email of",
  "person.link": "linked single sign-on to",
  "person.suspend": "suspended",
  "person.restore": "restored",
  "sign-in.change": "changed the sign-in rules:",
  "password.link": "made a reset link for",
  "password.change": "changed the password of",
  "password.reset": "reset the password of",
};

const ACCESS: Record<string, string> = { key: "anyone with a key", oauth: "people who sign in", public: "anyone" };

/** `{"timeoutMs":5000}` as "Time limit to 5000 ms". A long entry is cut short, and so is not parsed. */
function settingsInWords(json: string, people: PersonView[]): string {
  return (
    json
      .replace(/^\{|\}$/g, "")
      .replace(/"members":null/, '"members":everyone')
      .replace(/(?<="access":")\w+/, (access) => ACCESS[access] ?? access)
      .replace('"members":[]', '"members":nobody')
      .replace(/(?<="timeoutMs":)\d+/, "$& ms")
      .replace(/(^|,)"(\w+)":/g, (_all, comma, key) => `${comma && "; "}${fieldLabel([key])} to `)
      .replaceAll("[]", "none")
      .replaceAll('","', ", ")
      .replace(/\[?"\]?/g, "")
      // Earlier releases kept people's ids here.
      .replace(/[\da-f-]{36}/g, (id) => people.find((each) => each.id === id)?.email ?? id)
  );
}

export function AuditScreen({ person }: { person: Person }): ReactNode {
  const people = useStudioData("people").data?.people ?? [];
  const query = useInfiniteQuery({
    queryKey: ["/studio", "audit"],
    queryFn: ({ pageParam }) =>
      api<{ entries: AuditView[]; nextCursor?: string }>("GET", `/audit${pageParam && `?cursor=${pageParam}`}`),
    initialPageParam: "",
    getNextPageParam: ({ nextCursor }) => nextCursor,
  });
  return (
    <StudioShell person={person}>
      <Section
        title="Audit trail"
        lead="Who published, who connected a client, and who changed a secret, a key, a setting, a password or a role."
      >
        <Loaded query={query}>
          {({ pages }) => (
            <List>
              {pages
                .flatMap(({ entries }) => entries)
                .map(({ id, at, actor, action, server, subject }) => (
                  <Line key={id}>
                    <span className="wrap-anywhere min-w-0 flex-1">
                      <span className="font-medium">{actor.name}</span>{" "}
                      {actor.email && <span className="text-muted text-xs">({actor.email}) </span>}
                      <span className="text-muted">{own(VERBS, action) ?? action}</span>{" "}
                      {action === "settings.change" ? settingsInWords(subject, people) : subject}
                    </span>
                    {server && <Badge>{server}</Badge>}
                    <Time at={at} />
                  </Line>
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
