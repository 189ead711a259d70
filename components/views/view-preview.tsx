import { keepPreviousData, useQuery } from "@tanstack/react-query";
import dynamic from "next/dynamic";
import { type ReactNode, useState } from "react";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { type Target, withClient } from "@/components/playground/mcp-client";
import { Loading, Notice } from "@/components/ui/states";
import type { JsonObject } from "@/runtime/definition/json";
import type { Tool } from "@/runtime/definition/types";
import { viewUri } from "@/runtime/definition/views";
import { useViewRequests } from "./use-view-requests";
import type { ViewDocument } from "./view-frame";

const ViewFrame = dynamic(() => import("./view-frame"), { loading: Loading });

/** The HTML in what a resource gave, if it is HTML. */
export function documentIn({ contents }: JsonObject): ViewDocument | undefined {
  const [{ mimeType = "", text, blob = "", _meta } = {}] = Array.isArray(contents) ? contents : [];
  if (!/^text\/html\b/i.test(mimeType)) return undefined;
  const html = text ?? new TextDecoder().decode(Uint8Array.from(atob(blob), (character) => character.charCodeAt(0)));
  return { html, csp: _meta?.ui?.csp ?? undefined };
}

/** A tool has a view of Mortise's making, or names one of the server's own resources. */
export const viewUriOf = ({ name, view, _meta }: Tool, server: string): string | undefined =>
  view ? viewUri(server, name) : (Object(_meta?.ui).resourceUri ?? _meta?.["ui/resourceUri"]);

interface PreviewProps {
  target: Target;
  call?: { args: JsonObject; result: JsonObject };
}

export function DocumentPreview({ target, call, document }: PreviewProps & { document: ViewDocument }): ReactNode {
  const [requests, prompts] = useViewRequests(target);
  // A frame shows one document and one result, so a change of either makes a new one.
  const [shown, setShown] = useState({ document, result: call?.result, count: 0 });
  const isSame =
    shown.document.html === document.html && JSON.stringify(shown.document.csp) === JSON.stringify(document.csp);
  if (!isSame || shown.result !== call?.result) setShown({ document, result: call?.result, count: shown.count + 1 });
  return (
    <>
      {prompts}
      <ViewFrame key={shown.count} {...document} call={call} requests={requests} />
    </>
  );
}

/** Reads a tool's view as a host would, and again after each save, with the result that the last run gave. */
export function ViewPreview({ uri, target, call }: PreviewProps & { uri: string }): ReactNode {
  const [{ name }, { revision }] = [useServer(), useDraft()];
  const { data, error } = useQuery({
    queryKey: ["/view", name, uri, target.endpoint, target.runAs, target.endpoint.endsWith("/draft") && revision],
    async queryFn() {
      // A version from before the server was renamed serves its views under the old name.
      const document = documentIn(
        await withClient(target, (client) =>
          client.readResource(
            { uri: uri.replace(viewUri(name, ""), viewUri(client.getServerVersion()?.name ?? name, "")) },
            { cacheMode: "bypass" },
          ),
        ),
      );
      if (!document) throw new Error(`${uri} is not HTML.`);
      return document;
    },
    placeholderData: keepPreviousData,
    staleTime: "static",
    gcTime: 0,
    retry: false,
  });
  if (error) return <Notice tone="bad">The view cannot be shown. {error.message}</Notice>;
  return data ? <DocumentPreview target={target} call={call} document={data} /> : <Loading />;
}
