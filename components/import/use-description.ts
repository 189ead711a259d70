import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { type ApiError, request } from "@/components/api/client";
import { useDraftRequest } from "@/components/api/server-data";
import type { OpenApiImport } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";

/** A description's bytes, or else its `url` in the query. */
export interface DescriptionRequest {
  body?: Blob | string;
  query?: object;
}

export type DescriptionReader = UseMutationResult<OpenApiImport, ApiError, DescriptionRequest>;

/** Has the studio read an API description. */
export function useDescription(onRead: (imported: OpenApiImport) => void): DescriptionReader {
  const { name } = useServer();
  const inDraft = useDraftRequest();
  return useMutation({
    mutationFn: ({ body, query }) =>
      inDraft(async () => {
        const path = `/api/v1/import/openapi?${new URLSearchParams({ server: name, ...query })}`;
        return (await request(path, { method: "POST", body })).json();
      }),
    onSuccess: (imported) => onRead(imported),
  });
}
