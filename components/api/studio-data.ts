import {
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
  useQueryClient,
} from "@tanstack/react-query";
import { toast } from "sonner";
import { api } from "./client";
import type { ServerRequest } from "./server-data";
import type {
  ApiTokenView,
  GrantView,
  InvitationView,
  OwnValueView,
  Person,
  PersonView,
  ProviderView,
  SignInRules,
  UsableServer,
} from "./types";

interface Answers {
  me: Person & { servers: UsableServer[] };
  "sign-in-rules": SignInRules;
  "me/connections": { connections: OwnValueView[] };
  "me/tokens": { tokens: ApiTokenView[] };
  "me/grants": { grants: GrantView[] };
  people: { people: PersonView[] };
  invitations: { invitations: InvitationView[] };
  providers: { providers: ProviderView[] };
  models: { models: string[] };
}

/** What belongs to the studio, and to no one server. */
export function useStudioData<Path extends keyof Answers>(path: Path, enabled = true): UseQueryResult<Answers[Path]> {
  return useQuery({ queryKey: ["/studio", path], queryFn: () => api<Answers[Path]>("GET", `/${path}`), enabled });
}

export function useStudioAction<T = void>(): UseMutationResult<T, Error, ServerRequest> {
  const client = useQueryClient();
  return useMutation({
    mutationFn: ({ method, path, body, headers }: ServerRequest) => api<T>(method, `/${path}`, body, headers),
    onSettled: () => client.invalidateQueries({ queryKey: ["/studio"] }),
    onError: (error) => void toast.error(error.message),
  });
}
