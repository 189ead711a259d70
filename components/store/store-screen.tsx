"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { Database, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { useServerAction } from "@/components/api/server-data";
import type { StoreView } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { indented, TextBlock } from "@/components/results/result-view";
import { Button, IconButton } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/dialog";
import { Input } from "@/components/ui/inputs";
import { List, Screen, Section, Time } from "@/components/ui/layout";
import { Empty, Loaded } from "@/components/ui/states";
import { Segments } from "@/components/ui/tabs";
import { limits, mebibytes } from "@/runtime/definition/limits";
import { MASK } from "@/runtime/definition/mask";

function EntryRow({
  entry: { key, value, expiresAt },
  onDelete,
}: {
  entry: StoreView["entries"][number];
  onDelete(): void;
}): ReactNode {
  return (
    <li className="flex items-start gap-2 pr-2">
      <details className="group min-w-0 flex-1">
        <summary className="flex h-10 items-center gap-4 pl-4 font-mono text-xs">
          <span className="max-w-[50%] shrink-0 truncate font-medium">{key}</span>
          <span className="flex-1 truncate text-muted group-open:invisible">{value.slice(0, 200)}</span>
          {expiresAt && (
            <span className="font-sans text-muted max-sm:hidden">
              until <Time at={expiresAt} />
            </span>
          )}
        </summary>
        <div className="px-4 pb-3">
          <TextBlock text={indented(value)} />
        </div>
      </details>
      <IconButton icon={Trash2} label={`Delete ${key}`} className="mt-2" onClick={onDelete} />
    </li>
  );
}

export function StoreScreen(): ReactNode {
  const { name } = useServer();
  const [label, setLabel] = useState<"Draft" | "Live">("Draft");
  const [prefix, setPrefix] = useState("");
  /** Without a key, the whole side is to be cleared. */
  const [doomed, setDoomed] = useState<{ id?: string; key?: string }>();
  const remove = useServerAction();
  const side = label.toLowerCase();
  const query = useInfiniteQuery({
    queryKey: [name, "store", side, prefix],
    queryFn: ({ pageParam }) =>
      api<StoreView>("GET", `/servers/${name}/store/${side}?${new URLSearchParams({ prefix, ...pageParam })}`),
    initialPageParam: {},
    getNextPageParam: ({ nextCursor }) => (nextCursor === undefined ? undefined : { cursor: nextCursor }),
    // The last entries stay while another prefix loads, but never those of the other side.
    placeholderData: (previous, asked) => (asked?.queryKey[2] === side ? previous : undefined),
    refetchInterval: 3_000,
  });
  const { keys = 0, bytes = 0 } = query.data?.pages[0]?.usage ?? {};
  return (
    <Screen>
      <Section
        title="Store"
        lead="What handlers keep in ctx.store. The playground uses the draft's, and callers the live one."
      >
        <div className="flex items-center gap-2">
          <Segments label="Side" options={["Draft", "Live"]} value={label} onChange={setLabel} />
          <Input
            type="search"
            aria-label="Key prefix"
            placeholder="Keys that start with…"
            value={prefix}
            onChange={({ target }) => setPrefix(target.value)}
          />
          <Button variant="danger" disabled={keys === 0} onClick={() => setDoomed({})}>
            Clear
          </Button>
        </div>
        <p className={query.data ? "text-muted text-xs" : "invisible text-xs"}>
          {keys.toLocaleString("en")} of {limits.storeKeys.toLocaleString("en")} keys ·{" "}
          {Math.ceil(bytes / 1024).toLocaleString("en")} KiB of {mebibytes(limits.storeBytes)}
        </p>
        <Loaded query={query}>
          {({ pages }) =>
            pages[0]?.entries.length === 0 ? (
              <Empty icon={Database} title={prefix ? "No key starts with that" : "Nothing is stored"}>
                <code>await ctx.store.set("key", value)</code>
              </Empty>
            ) : (
              <List>
                {pages
                  .flatMap((page) => page.entries)
                  .map((entry, index) => (
                    // Two keys are shown alike if only their secrets differ.
                    <EntryRow
                      key={entry.key + (entry.key.includes(MASK) ? index : "")}
                      entry={entry}
                      onDelete={() => setDoomed(entry)}
                    />
                  ))}
              </List>
            )
          }
        </Loaded>
        {query.hasNextPage && (
          <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
            Show more
          </Button>
        )}
      </Section>
      {doomed && (
        <ConfirmDialog
          title={doomed.key === undefined ? `Clear the ${side} store?` : `Delete ${doomed.key}?`}
          lead={`${doomed.key === undefined ? "Every key goes, also those that the filter hides. " : ""}This cannot be undone.`}
          action={doomed.key === undefined ? "Clear store" : "Delete key"}
          busy={remove.isPending}
          onConfirm={() =>
            remove.mutate(
              {
                method: "DELETE",
                path: `store/${side}?${new URLSearchParams(doomed.id ? { id: doomed.id } : doomed.key === undefined ? {} : { key: doomed.key })}`,
              },
              { onSuccess: () => setDoomed(undefined) },
            )
          }
          onClose={() => setDoomed(undefined)}
        />
      )}
    </Screen>
  );
}
