"use client";

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Activity } from "lucide-react";
import dynamic from "next/dynamic";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { useServerData } from "@/components/api/server-data";
import type { CallEntry } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { ConsoleLines } from "@/components/results/console-lines";
import { formatDuration, OUTCOME_STYLES, OutcomeBadge } from "@/components/results/outcomes";
import { TaskList } from "@/components/tasks/task-list";
import { Button } from "@/components/ui/button";
import { Input, Select } from "@/components/ui/inputs";
import { PaneHeader, Time } from "@/components/ui/layout";
import { Empty, Loaded, Loading, Notice } from "@/components/ui/states";
import { CallDetail } from "./call-detail";

const CallCharts = dynamic(() => import("./call-charts"), { loading: Loading });

interface Page {
  calls: CallEntry[];
  nextCursor?: string;
  dropped: number;
}

const NO_FILTER = { name: "", caller: "", outcome: "", endpoint: "" };
type Filter = typeof NO_FILTER;

function Filters({ filter, onChange }: { filter: Filter; onChange(filter: Filter): void }): ReactNode {
  const bind = (key: keyof Filter) => ({
    value: filter[key],
    onChange: ({ target }: { target: { value: string } }) => onChange({ ...filter, [key]: target.value }),
  });
  return (
    <div className="grid shrink-0 grid-cols-2 items-center gap-2 border-b px-4 py-1.5 sm:flex">
      <Input type="search" aria-label="Item" placeholder="Item" {...bind("name")} />
      <Input type="search" aria-label="Caller" placeholder="Caller" {...bind("caller")} />
      <Select aria-label="Outcome" className="shrink-0 sm:w-32" {...bind("outcome")}>
        <option value="">Any outcome</option>
        <option value="failed">Any failure</option>
        {Object.entries(OUTCOME_STYLES).map(([outcome, { label }]) => (
          <option key={outcome} value={outcome}>
            {label}
          </option>
        ))}
      </Select>
      <Select aria-label="Endpoint" className="shrink-0" {...bind("endpoint")}>
        <option value="">Live and draft</option>
        <option value="live">Live</option>
        <option value="draft">Draft</option>
      </Select>
    </div>
  );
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

const COLUMNS =
  "grid grid-cols-[auto_minmax(0,1fr)_auto] items-center gap-3 px-4 sm:grid-cols-[auto_minmax(0,3fr)_minmax(0,2fr)_2.5rem_6.5rem_3.5rem] sm:*:first:min-w-20";

function CallList({
  calls,
  chosen,
  onChoose,
}: {
  calls: CallEntry[];
  chosen: string | undefined;
  onChoose(call: CallEntry | undefined): void;
}): ReactNode {
  return (
    <ul aria-label="Calls" className="divide-y border-b">
      {calls.map((call) => (
        <li key={call.id}>
          <button
            type="button"
            aria-pressed={call.id === chosen}
            onClick={() => onChoose(call.id === chosen ? undefined : call)}
            className={clsx(COLUMNS, "h-11 w-full text-left", call.id === chosen ? "bg-accent/10" : "hover:bg-panel")}
          >
            <Time at={call.at} />
            <span className="truncate font-mono text-xs">{call.name}</span>
            <span className="text-muted leading-4 *:block *:truncate max-sm:hidden">
              <span>{call.caller.name ?? call.caller.id}</span>
              <span className="text-xs">{call.client}</span>
            </span>
            <span className="text-muted max-sm:hidden">{call.version === null ? "draft" : `v${call.version}`}</span>
            <span>
              <OutcomeBadge outcome={call.outcome} />
            </span>
            <span className="text-right text-muted tabular-nums max-sm:hidden">{formatDuration(call.durationMs)}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}

export function CallsScreen(): ReactNode {
  const { name } = useServer();
  const [chosen, setChosen] = useState<CallEntry>();
  const [filter, setFilter] = useState(NO_FILTER);
  const search = String(new URLSearchParams(Object.entries(filter).filter(([, value]) => value !== "")));
  const query = useInfiniteQuery({
    queryKey: [name, "calls", search],
    queryFn: ({ pageParam }) =>
      api<Page>("GET", `/servers/${name}/calls?${search}${pageParam && `&cursor=${pageParam}`}`),
    initialPageParam: "",
    getNextPageParam: ({ nextCursor }) => nextCursor,
    placeholderData: keepPreviousData,
    refetchInterval: 2_000,
  });
  const dropped = query.data?.pages[0]?.dropped ?? 0;
  return (
    <div className="grid h-full grid-cols-1 grid-rows-2 lg:grid-cols-[3fr_2fr] lg:grid-rows-1">
      <div className="flex min-w-0 flex-col">
        <Filters filter={filter} onChange={setFilter} />
        <div className="min-h-0 flex-1 overflow-y-auto">
          {dropped > 0 && (
            <div className="p-2">
              <Notice tone="warn">
                The log could not keep up with {dropped.toLocaleString("en")} calls. They were answered, and are not
                here.
              </Notice>
            </div>
          )}
          <TaskList onCall={setChosen} />
          <Loaded query={query}>
            {({ pages }) =>
              pages[0]?.calls.length === 0 ? (
                <Empty icon={Activity} title={search ? "No call matches" : "No calls yet"}>
                  Calls from the playground and from connected clients appear here.
                </Empty>
              ) : (
                <CallList calls={pages.flatMap((page) => page.calls)} chosen={chosen?.id} onChoose={setChosen} />
              )
            }
          </Loaded>
          {query.hasNextPage && (
            <Button className="m-4" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
              Show older calls
            </Button>
          )}
        </div>
      </div>
      <section
        aria-label="Call"
        className={clsx("min-w-0 bg-panel max-lg:border-t lg:border-l", chosen ? "flex flex-col" : "overflow-y-auto")}
      >
        {chosen ? (
          <CallDetail key={chosen.id} call={chosen} />
        ) : (
          <>
            <CallCharts filter={search} onItem={(item) => setFilter({ ...filter, name: item })} />
            <ServerConsole />
          </>
        )}
      </section>
    </div>
  );
}
