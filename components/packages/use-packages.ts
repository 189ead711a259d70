import {
  type UseMutationResult,
  type UseQueryResult,
  useIsMutating,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { type ApiError, api } from "@/components/api/client";
import type { ServerRequest } from "@/components/api/server-data";
import { useDraftRequest } from "@/components/api/server-data";
import type { PackagesView } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";

/** The draft's packages, kept fresh while any is being installed. */
export function usePackages(): UseQueryResult<PackagesView> {
  const { name } = useServer();
  const { definition, unsaved } = useDraft();
  const changing = useIsMutating({ mutationKey: [name, "packages"] }) > 0;
  return useQuery({
    queryKey: [name, "packages", definition.dependencies],
    queryFn: () => api<PackagesView>("GET", `/servers/${name}/packages`),
    enabled: !unsaved || changing,
    placeholderData: (previous) => previous,
    refetchInterval: ({ state: { data } }) => {
      if (changing || data?.installing) return 400;
      return data?.packages.some(({ version }) => version === undefined) ? 3_000 : false;
    },
  });
}

export function usePackageChange(): UseMutationResult<void, ApiError, ServerRequest> {
  const { name } = useServer();
  const request = useDraftRequest();
  return useMutation({
    mutationKey: [name, "packages"],
    mutationFn: ({ method, path, body }) => request(() => api(method, `/servers/${name}/${path}`, body)),
  });
}

export const packagePath = (name: string): string => `packages/${name.split("/").map(encodeURIComponent).join("/")}`;

export function progressText({ fetched }: NonNullable<PackagesView["installing"]>): string {
  return fetched === 0 ? "Installing…" : `Installing… ${fetched} fetched`;
}
