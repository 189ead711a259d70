"use client";

import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Activity } from "lucide-react";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { useServerData } from "@/components/api/server-data";
import type { CallEntry } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { ConsoleLines } from "@/components/results/console-lines";
import { TaskList } from "@/components/tasks/task-list";
import { Button } from "@/components/ui/button";
import { PaneHeader } from "@/components/ui/layout";
import { Empty, Loaded, Loading, Notice } from "@/components/ui/states";
import { CallDetail } from "./call-detail";
import { CallFilters } from "./call-filters";
import { CallList } from "./call-list";
import { filterOf, useCallView } from "./use-call-view";

const CallCharts = dynamic(() => import("./call-charts"), { loading: Loading });

interface Page {
  calls: CallEntry[];
  nextCursor?: string;
  dropped: number;
}

function ServerConsole(): ReactNode {
  const lines = useServerData("console").data?.lines ?? [];
  if (lines.length === 0) return null;
  return (
    <div className="border-t">
      <PaneHeader title="Printed outside any call" />
      <ConsoleLines lines={lines.map(({ level, endpoint, text }) => ({ level, text: `[${endpoint}] ${text}` }))} />
    </div>
  );
}

function OpenCall({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const { name } = useServer();
  const query = useQuery({
    queryKey: [name, "call", id],
    queryFn: () => api<CallEntry>("GET", `/servers/${name}/calls/${encodeURIComponent(id)}`),
    gcTime: 0,
  });
  if (query.error)
    return (
      <Empty title={query.error.message}>
        <Button onClick={onClose}>Back to the charts</Button>
      </Empty>
    );
  return query.data ? <CallDetail call={query.data} onClose={onClose} /> : <Loading />;
}

export function CallsScreen(): ReactNode {
  const { name } = useServer();
  const [view, change] = useCallView();
  const [chosen, filter] = [view.call, filterOf(view)];
  const choose = (call: string): void => change({ call });
  const search = view.sort === "duration" ? `${filter}&sort=duration` : filter;
  const query = useInfiniteQuery({
    queryKey: [name, "calls", search],
    queryFn: ({ pageParam }) =>
      api<Page>("GET", `/servers/${name}/calls?${search}${pageParam && `&cursor=${pageParam}`}`),
    initialPageParam: "",
    getNextPageParam: ({ nextCursor }) => nextCursor,
    placeholderData: keepPreviousData,
    refetchInterval: view.sort ? 10_000 : 2_000,
  });
  const dropped = query.data?.pages[0]?.dropped ?? 0;
  return (
    <div className="grid h-full grid-cols-1 grid-rows-2 lg:grid-cols-[3fr_2fr] lg:grid-rows-1">
      <div className="flex min-w-0 flex-col">
        <CallFilters view={view} onChange={change} />
        <div className="min-h-0 flex-1 overflow-y-auto">
          {dropped > 0 && (
            <div className="p-2">
              <Notice tone="warn">
                The log could not keep up with {dropped.toLocaleString("en")} calls. They were answered, and are not
                here.
              </Notice>
            </div>
          )}
          <TaskList onCall={choose} />
          <Loaded query={query}>
            {({ pages }) =>
              pages[0]?.calls.length === 0 ? (
                <Empty icon={Activity} title={filter ? "No call matches" : "No calls yet"}>
                  Calls from the playground and from connected clients appear here.
                </Empty>
              ) : (
                <CallList calls={pages.flatMap((page) => page.calls)} chosen={chosen} onChoose={choose} />
              )
            }
          </Loaded>
          {query.hasNextPage && (
            <Button className="m-4" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
              {view.sort ? "Show more" : "Show older calls"}
            </Button>
          )}
        </div>
      </div>
      <section
        aria-label="Call"
        className={clsx("min-w-0 bg-panel max-lg:border-t lg:border-l", chosen ? "flex flex-col" : "overflow-y-auto")}
      >
        {chosen ? (
          <OpenCall key={chosen} id={chosen} onClose={() => choose("")} />
        ) : (
          <>
            <CallCharts view={view} onChange={change} />
            <ServerConsole />
          </>
        )}
      </section>
    </div>
  );
}
