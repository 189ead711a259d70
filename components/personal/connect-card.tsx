"use client";

import type { ReactNode } from "react";
import { signOut } from "@/components/auth/sign-out";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Loaded, Notice } from "@/components/ui/states";
import { own } from "@/runtime/definition/json";
import { OWN_VALUES_LEAD, OwnValueList, useOwnValues } from "./own-values";

// They are told by their codes, since anyone can write a link with any words in it.
const FAILURES: Record<string, string> = {
  stale: "That sign-in was begun by someone else or in another browser, or it took too long. Try again.",
  access_denied: "The sign-in was declined, so nothing is connected.",
  changed: "The server's sign-in changed meanwhile, so nothing is connected. Look at it again.",
  blocked:
    "The token URL is on a private network, and an admin has not approved its host. Ask one of the server's editors.",
  unreachable: "The provider's token URL gave no usable answer. Try again, or ask one of the server's editors.",
};

const failure = (code: string): string =>
  own(FAILURES, code) ??
  `The provider refused${/^[a-z]+(_[a-z]+){1,3}$/.test(code) ? ` (${code})` : ""}. If it goes on, one of the server's editors should check its client id, client secret and scope.`;

export function SomeoneElsesLink({ name }: { name: string }): ReactNode {
  return (
    <Card
      title="This link is not yours"
      lead={`You are signed in as ${name}. The link works only for the person whose call made it.`}
    >
      <Button className="w-full" onClick={() => signOut(location.pathname + location.search)}>
        Use another account
      </Button>
    </Card>
  );
}

interface ConnectCardProps {
  server: string;
  endpoint: string;
  error?: string;
  /** One of the studio's pages, to go on to. */
  next?: string;
}

export function ConnectCard({ server, endpoint, error, next }: ConnectCardProps): ReactNode {
  return (
    <Card
      title={`Connect your accounts to ${server}${endpoint === "live" ? "" : ` (${endpoint})`}`}
      lead={OWN_VALUES_LEAD}
    >
      {error && <Notice tone="bad">{failure(error)}</Notice>}
      <Loaded query={useOwnValues(server, endpoint)}>
        {({ env }) => (
          <>
            <OwnValueList views={env} endpoint={endpoint} />
            {env.length === 0 && <Notice>This server asks you for nothing.</Notice>}
            {!next &&
              !error &&
              env.length > 0 &&
              env.every(({ connectedAt, refusedAt }) => connectedAt && !refusedAt) && (
                <p role="status">That is all. Go back to your client, and try again if it has stopped waiting.</p>
              )}
          </>
        )}
      </Loaded>
      {next && (
        <Button className="w-full" onClick={() => location.assign(next)}>
          Go back
        </Button>
      )}
    </Card>
  );
}
