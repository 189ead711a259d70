import { useQuery } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useEffect, useMemo, useSyncExternalStore } from "react";
import type { ApiError } from "@/components/api/client";
import type { Role } from "@/components/api/types";
import { Link } from "@/components/ui/link";
import { Empty, Loaded } from "@/components/ui/states";
import { Place } from "@/components/ui/unfinished";
import { useShortcut } from "@/components/ui/use-shortcut";
import type { DraftState, DraftStore } from "./draft-store";
import { openDraft } from "./open-draft";
import { useAgentEdits } from "./use-agent-edits";

interface OpenServer {
  name: string;
  /** Its live endpoint. */
  url: string;
  store: DraftStore;
  role: Role;
  canEdit: boolean;
}

const ServerContext = createContext<OpenServer | undefined>(undefined);

export function useServer(): OpenServer {
  return use(ServerContext) as OpenServer;
}

export function useDraft(): DraftState {
  const { store } = useServer();
  return useSyncExternalStore(store.subscribe, store.getState);
}

function Open({ name, url, store, role, children }: Omit<OpenServer, "canEdit"> & { children: ReactNode }): ReactNode {
  // A failure of either shows in the save status.
  useShortcut("s", () => store.flush().catch(() => {}));
  useEffect(() => {
    const refresh = (): void => void store.refresh().catch(() => {});
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, [store]);
  useAgentEdits(name, store);
  const server = useMemo(() => ({ name, url, store, role, canEdit: role !== "viewer" }), [name, url, store, role]);
  return (
    <ServerContext value={server}>
      <Place name={store.id}>{children}</Place>
    </ServerContext>
  );
}

export function DraftProvider({
  name,
  url,
  role,
  children,
}: Pick<OpenServer, "name" | "url" | "role"> & { children: ReactNode }): ReactNode {
  const query = useQuery<DraftStore, ApiError>({
    queryKey: ["/draft", name],
    queryFn: () => openDraft(name),
    staleTime: "static",
    gcTime: 0,
  });
  if (query.error?.status === 404) {
    return (
      <Empty title={query.error.message}>
        <Link href="/" className="text-accent hover:underline">
          Go to your servers
        </Link>
      </Empty>
    );
  }
  return (
    <Loaded query={query}>
      {(store) => (
        <Open name={name} url={url} role={role} store={store}>
          {children}
        </Open>
      )}
    </Loaded>
  );
}
