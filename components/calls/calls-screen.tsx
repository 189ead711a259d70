"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Activity } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { useServerData } from "@/components/api/server-data";
import type { CallEntry } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { indented, TextBlock } from "@/components/playground/result-view";
import { Button } from "@/components/ui/button";
import { PaneHeader, Time } from "@/components/ui/layout";
import { Empty, Loaded } from "@/components/ui/states";
import { ConsoleLines } from "./console-lines";
import { Failure } from "./failure";
import { formatDuration, OutcomeBadge } from "./outcomes";
import { Requests } from "./requests";

interface Page {
  calls: CallEntry[];
  nextCursor?: string;
}

function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <h3 className="mb-1 font-medium text-muted text-xs">{title}</h3>
      <div className="overflow-hidden rounded-md border bg-page">{children}</div>
    </div>
  );
}

function CallDetail({ call }: { call: CallEntry }): ReactNode {
  const json = (title: string, text: string | undefined): ReactNode =>
    text && (
      <Part title={title}>
        <div className="px-4 py-2">
          <TextBlock text={indented(text)} />
        </div>
      </Part>
    );
  return (
    <>
      <PaneHeader title={<span className="font-mono">{call.name}</span>}>
        <span className="truncate text-muted text-xs">{[call.method, call.client].filter(Boolean).join(" · ")}</span>
      </PaneHeader>
      <div className="space-y-3 overflow-y-auto p-4">
        {call.error && <Failure entry={call} />}
        {json("Arguments", call.arguments)}
        {json("Result", call.result)}
        {call.requests && (
          <Part title="Requests">
            <Requests requests={call.requests} />
          </Part>
        )}
        <Part title="Console">
          <ConsoleLines lines={call.console} />
        </Part>
      </div>
    </>
  );
}

function ServerConsole(): ReactNode {
  const lines = useServerData("console").data?.lines ?? [];
  if (lines.length === 0)
    return <Empty title="Choose a call">Its arguments, result and console output appear here.</Empty>;
  return (
    <>
      <PaneHeader title="Printed outside any call" />
      <div className="overflow-y-auto">
        <ConsoleLines lines={lines.map(({ level, endpoint, text }) => ({ level, text: `[${endpoint}] ${text}` }))} />
      </div>
    </>
  );
}

const COLUMNS = "grid grid-cols-[9.5rem_minmax(0,2fr)_minmax(0,1fr)_3rem_6.5rem_3.5rem] items-center gap-3 px-4";

export function CallsScreen(): ReactNode {
  const { name } = useServer();
  const [chosen, setChosen] = useState<CallEntry>();
  const query = useInfiniteQuery({
    queryKey: [name, "calls"],
    queryFn: ({ pageParam }) => api<Page>("GET", `/servers/${name}/calls${pageParam && `?cursor=${pageParam}`}`),
    initialPageParam: "",
    getNextPageParam: ({ nextCursor }) => nextCursor,
    refetchInterval: 3_000,
  });
  return (
    <div className="grid h-full grid-cols-[3fr_2fr] grid-rows-1">
      <div className="min-w-0 overflow-y-auto">
        <Loaded query={query}>
          {({ pages }) =>
            pages[0]?.calls.length === 0 ? (
              <Empty icon={Activity} title="No calls yet">
                Calls from the playground and from connected clients appear here.
              </Empty>
            ) : (
              <ul aria-label="Calls" className="divide-y border-b">
                <li aria-hidden className={clsx(COLUMNS, "h-10 font-medium text-muted text-xs *:last:text-right")}>
                  {["Time", "Item", "Caller", "Version", "Outcome", "Took"].map((heading) => (
                    <span key={heading}>{heading}</span>
                  ))}
                </li>
                {pages
                  .flatMap((page) => page.calls)
                  .map((call) => (
                    <li key={call.id}>
                      <button
                        type="button"
                        onClick={() => setChosen(call.id === chosen?.id ? undefined : call)}
                        className={clsx(
                          COLUMNS,
                          "h-10 w-full text-left",
                          call.id === chosen?.id ? "bg-accent/10" : "hover:bg-panel",
                        )}
                      >
                        <Time at={call.at} />
                        <span className="truncate font-mono text-xs">{call.name}</span>
                        <span className="truncate text-muted">{call.caller.name ?? call.caller.id}</span>
                        <span className="text-muted">{call.version === null ? "draft" : `v${call.version}`}</span>
                        <span>
                          <OutcomeBadge outcome={call.outcome} />
                        </span>
                        <span className="text-right text-muted tabular-nums">{formatDuration(call.durationMs)}</span>
                      </button>
                    </li>
                  ))}
              </ul>
            )
          }
        </Loaded>
        {query.hasNextPage && (
          <Button className="m-4" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
            Show older calls
          </Button>
        )}
      </div>
      <section aria-label="Call" className="flex min-w-0 flex-col border-l bg-panel">
        {chosen ? <CallDetail call={chosen} /> : <ServerConsole />}
      </section>
    </div>
  );
}
