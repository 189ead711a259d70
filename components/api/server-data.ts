import {
  keepPreviousData,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
  useQueryClient,
} from "@tanstack/react-query";
import { toast } from "sonner";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { api } from "./client";
import type {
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
  env: { env: EnvValueView[] };
  keys: { keys: KeyView[] };
  versions: { versions: VersionView[] };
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
}

/** Changes go out one at a time, or a slow one could undo the one after it. */
let lastChange: Promise<unknown> = Promise.resolve();

/** A change to the open server. It waits for the draft's save, refreshes what is shown, and reports a refusal. */
export function useServerAction<T = void>(): UseMutationResult<T, Error, ServerRequest> {
  const { name, store } = useServer();
  const client = useQueryClient();
  return useMutation({
    mutationFn({ method, path, body }: ServerRequest) {
      const sent = lastChange.then(() => store.flush()).then(() => api<T>(method, `/servers/${name}/${path}`, body));
      lastChange = sent.catch(() => {});
      return sent;
    },
    onSuccess: () => client.invalidateQueries({ queryKey: [name] }),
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
    void client.invalidateQueries({ queryKey: [name] });
    return answer;
  };
}
