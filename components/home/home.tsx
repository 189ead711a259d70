"use client";

import { useQuery } from "@tanstack/react-query";
import { Boxes, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import type { Person, ServerSummary } from "@/components/api/types";
import { Importer } from "@/components/import/importer";
import { StudioShell } from "@/components/shell/studio-shell";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/inputs";
import { List, Time } from "@/components/ui/layout";
import { Link } from "@/components/ui/link";
import { searchFor } from "@/components/ui/search";
import { Badge, Empty, Loaded } from "@/components/ui/states";
import { ITEM_LISTS, ITEM_NOUNS } from "@/runtime/definition/types";
import { HourlyChart } from "./hourly-chart";
import { NewServerDialog } from "./new-server-dialog";

function ServerRow({ server }: { server: ServerSummary }): ReactNode {
  const { count, failed, last } = server.calls;
  const isFailing = server.failing.length > 0 && !server.paused;
  const counts = ITEM_LISTS.filter((list) => server[list] > 0).map(
    (list) => `${server[list]} ${server[list] === 1 ? ITEM_NOUNS[list] : list}`,
  );
  return (
    <li>
      <Link
        href={`/servers/${server.name}/${isFailing ? "calls?endpoint=live&outcome=failed" : "build"}`}
        className="flex items-center gap-x-4 px-4 py-3 hover:bg-panel max-sm:flex-wrap"
      >
        <div className="min-w-0 flex-1">
          <div className="font-medium">{server.name}</div>
          {isFailing ? (
            <div className="truncate text-bad">Failing: {server.failing.join(", ")}</div>
          ) : (
            <div className="truncate text-muted">{server.description ?? server.title}</div>
          )}
        </div>
        <div className="text-muted max-sm:order-last max-sm:basis-full sm:text-right">
          <div>{counts.join(" · ") || "Empty"}</div>
          <div className="text-xs">
            {last ? (
              <>
                {count.toLocaleString("en")} {count === 1 ? "call" : "calls"} in 24 hours
                {failed > 0 && <span className="text-bad"> · {failed.toLocaleString("en")} failed</span>} · last at{" "}
                <Time at={last} />
              </>
            ) : (
              "No calls in 24 hours"
            )}
          </div>
        </div>
        <HourlyChart hourly={server.hourly} />
        <div className="w-32 text-right">
          {server.liveVersion === null ? (
            <Badge>Draft</Badge>
          ) : server.paused ? (
            <Badge tone="warn">Paused</Badge>
          ) : (
            <Badge tone={isFailing ? "bad" : "good"}>
              {isFailing ? "Failing" : "Live"} v{server.liveVersion}
            </Badge>
          )}
          {server.liveVersion !== null && server.edited && (
            <div className="text-muted text-xs">Unpublished changes</div>
          )}
        </div>
      </Link>
    </li>
  );
}

export function Home({ person }: { person: Person }): ReactNode {
  const query = useQuery({
    queryKey: ["/servers"],
    queryFn: () => api<{ servers: ServerSummary[] }>("GET", "/servers"),
    gcTime: 0,
    refetchInterval: 15_000,
  });
  const [creating, setCreating] = useState(false);
  const [typed, setTyped] = useState("");
  const matches = searchFor(typed);
  const found = query.data?.servers.filter(({ name, title = "", description = "" }) =>
    matches(`${name} ${title} ${description}`),
  );
  return (
    <StudioShell person={person}>
      <div className="space-y-4">
        <div className="flex items-center gap-2">
          <h1 className="flex-1 font-semibold text-lg">Servers</h1>
          {person.role !== "viewer" && (
            <>
              <Importer />
              <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
                New server
              </Button>
            </>
          )}
        </div>
        {(typed || (query.data?.servers.length ?? 0) > 1) && (
          <Input
            type="search"
            aria-label="Search servers"
            placeholder="Search"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        )}
        <Loaded query={query}>
          {({ servers }) =>
            servers.length === 0 ? (
              <div className="rounded-lg border border-edge border-dashed">
                <Empty icon={Boxes} title="No servers yet">
                  A server gives Claude, Cursor or any MCP client your tools, resources and prompts. Press New server
                  and pick a starter to see one working.
                </Empty>
              </div>
            ) : found?.length === 0 ? (
              <Empty title="No server matches" />
            ) : (
              <List>
                {found?.map((server) => (
                  <ServerRow key={server.name} server={server} />
                ))}
              </List>
            )
          }
        </Loaded>
      </div>
      {creating && (
        <NewServerDialog taken={query.data?.servers.map(({ name }) => name) ?? []} onClose={() => setCreating(false)} />
      )}
    </StudioShell>
  );
}
