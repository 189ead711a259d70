import {
  keepPreviousData,
  type QueryClient,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
  useQueryClient,
} from "@tanstack/react-query";
import { toast } from "sonner";
import { useDraft, useServer } from "@/components/draft/draft-context";
import type { Definition } from "@/runtime/definition/types";
import { api, request } from "./client";
import type {
  AlertUrlView,
  ConnectedView,
  ConnectionView,
  EarlierState,
  EnvValueView,
  KeyView,
  Problem,
  ServerLine,
  SettingsView,
  VersionView,
} from "./types";

interface Answers {
  settings: SettingsView;
  "alert-url": AlertUrlView;
  env: { env: EnvValueView[] };
  connections: { connections: ConnectedView[]; redirectUrl: string };
  keys: { keys: KeyView[] };
  versions: { versions: VersionView[]; draft: { revision: number; edited: boolean } };
  console: { lines: ServerLine[] };
  history: { states: EarlierState[] };
  databases: { databases: ConnectionView[] };
}

export function useServerData<Path extends keyof Answers>(path: Path): UseQueryResult<Answers[Path]> {
  const { name } = useServer();
  return useQuery({ queryKey: [name, path], queryFn: () => api<Answers[Path]>("GET", `/servers/${name}/${path}`) });
}

/** The problems of the draft as last saved. The old list stays until the new one is here. */
export function useProblemsQuery(): UseQueryResult<{ problems: Problem[] }> {
  const { name } = useServer();
  const { revision } = useDraft();
  return useQuery({
    queryKey: [name, "problems", revision],
    queryFn: () => api<{ problems: Problem[] }>("GET", `/servers/${name}/problems`),
    placeholderData: keepPreviousData,
    staleTime: 5_000,
    gcTime: 0,
  });
}

export function useProblems(): Problem[] {
  return useProblemsQuery().data?.problems ?? NO_PROBLEMS;
}

const NO_PROBLEMS: Problem[] = [];

export interface ServerRequest {
  method: string;
  path: string;
  body?: unknown;
  headers?: Record<string, string>;
}

/** The headers of a write that must not replace what someone else has put there. */
export const ONLY_NEW = { "if-none-match": "*" };

/** Reads all that is shown of a server again. A first read that is under way may be from before the change, so it is dropped. */
export async function reloadServer(client: QueryClient, name: string): Promise<void> {
  await client.cancelQueries({ queryKey: [name] });
  await client.invalidateQueries({ queryKey: [name] });
}

/** The draft as it is saved, with the tag by which a change can be tied to it. */
export async function readDraft(name: string): Promise<{ definition: Definition; tag: string }> {
  const response = await request(`/api/v1/servers/${name}`, {});
  return { definition: await response.json(), tag: response.headers.get("etag") ?? "" };
}

/** A version's definition. Without a number, there is none. */
export function useVersion(number: number | undefined): UseQueryResult<Definition> {
  const { name, store } = useServer();
  return useQuery({
    queryKey: ["/version", store.id, number],
    queryFn: () => api<Definition>("GET", `/servers/${name}/versions/${number}`),
    enabled: number !== undefined,
    staleTime: "static",
  });
}

/** Changes go out one at a time, or a slow one could undo the one after it. */
let lastChange: Promise<unknown> = Promise.resolve();

/** A change to the open server. It waits for the draft's save, refreshes what is shown, and reports a refusal. */
export function useServerAction<T = void>(): UseMutationResult<T, Error, ServerRequest> {
  const { name, store } = useServer();
  const client = useQueryClient();
  return useMutation({
    mutationFn({ method, path, body, headers }: ServerRequest) {
      // A draft that cannot be saved must not keep anyone from pausing a server or revoking a key.
      const sent = lastChange
        .then(() => store.flush().catch(() => {}))
        .then(() => api<T>(method, `/servers/${name}/${path}`, body, headers));
      lastChange = sent.catch(() => {});
      return sent;
    },
    onSettled: () => reloadServer(client, name),
    onError: (error) => void toast.error(error.message),
  });
}

/** A request that may change the draft on the studio's side. It is sent after the draft's save, and the change is taken in. */
export function useDraftRequest(): <T>(send: () => Promise<T>) => Promise<T> {
  const { name, store } = useServer();
  const client = useQueryClient();
  return async (send) => {
    await store.flush();
    const answer = await send();
    await store.refresh();
    void reloadServer(client, name);
    return answer;
  };
}
