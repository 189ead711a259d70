"use client";

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type ApiError, send } from "@/components/api/client";
import type { ConsentRequest, PersonView } from "@/components/api/types";
import { OwnValueList, useOwnValues } from "@/components/personal/own-values";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Notice } from "@/components/ui/states";
import { signOut } from "./sign-out";

export function ConsentForm({ request, person }: { request: ConsentRequest; person: PersonView }): ReactNode {
  const { client, clientHost, redirectHost, server, admitted } = request;
  const { mutate, error, isPending, isSuccess } = useMutation<{ url: string }, ApiError, boolean>({
    mutationFn: (accept) =>
      send("POST", "/api/auth/oauth2/consent", { accept, oauth_query: location.search.slice(1), personId: person.id }),
    onSuccess: ({ url }) => location.assign(url),
    // The page then leads through the sign-in and back here.
    onError: ({ status }) => status === 401 && location.reload(),
  });
  const asked = useOwnValues(server, "live", admitted).data?.env ?? [];
  const [unsaved, setUnsaved] = useState<string[]>([]);
  const onUnsaved = (name: string, isUnsaved: boolean): void =>
    setUnsaved((names) => [...names.filter((each) => each !== name), ...(isUnsaved ? [name] : [])]);
  const facts = [
    ["Client", client],
    ...(clientHost ? [["Published by", clientHost]] : []),
    ["Returns to", redirectHost],
    ["Server", server],
    ["As", `${person.name} (${person.email})`],
  ];
  return (
    <Card title={`Connect to ${server}?`} lead="This client asks to use the server's tools in your name.">
      <div className="space-y-3">
        <dl className="divide-y rounded-md border">
          {facts.map(([term, value]) => (
            <div key={term} className="flex gap-3 px-3 py-1.5">
              <dt className="w-24 shrink-0 text-muted">{term}</dt>
              <dd className="wrap-anywhere line-clamp-3 min-w-0 font-medium">{value}</dd>
            </div>
          ))}
        </dl>
        {asked.length > 0 && (
          <section aria-label="Your accounts" className="space-y-2">
            <p>Its tools act as you elsewhere. Connect now, or when a tool first asks.</p>
            <OwnValueList views={asked} onUnsaved={onUnsaved} />
            {unsaved.length > 0 && (
              <p role="status">Save {unsaved.join(" and ")} before you approve, or clear the box.</p>
            )}
          </section>
        )}
        {admitted ? (
          <p className="text-muted text-xs">
            A client chooses its own name. Approve only if you have just asked it to connect, and you know the address
            that it returns to.
          </p>
        ) : (
          <Notice tone="warn">
            This server admits only chosen people, and you are not among them. Ask one of its editors.
          </Notice>
        )}
        {error && error.status !== 401 && (
          <Notice tone="bad">
            {error.status === 400 ? "This request was changed. Connect again from your client." : error.message}
          </Notice>
        )}
        <div className="flex gap-2 *:h-8 *:flex-1">
          <Button disabled={isPending || isSuccess} onClick={() => mutate(false)}>
            Deny
          </Button>
          {admitted && (
            <Button
              variant="primary"
              disabled={unsaved.length > 0}
              busy={isPending || isSuccess}
              onClick={() => mutate(true)}
            >
              Approve
            </Button>
          )}
        </div>
        <Button variant="quiet" className="w-full" onClick={() => signOut(location.pathname + location.search)}>
          Use another account
        </Button>
      </div>
    </Card>
  );
}
