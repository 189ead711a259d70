import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { useDraftRequest } from "@/components/api/server-data";
import type { McpImport } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { OwnValueList, useOwnValues } from "@/components/personal/own-values";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Loaded } from "@/components/ui/states";
import { McpPicker } from "./mcp-picker";
import { McpSource } from "./mcp-source";

interface McpDialogProps {
  /** It begins with this API of the draft. */
  api?: string;
  onAdded?(rowId: string): void;
  onClose(): void;
}

function SignIn({
  imported: { api: chosen, needsSignIn },
  onDone,
}: {
  imported: McpImport;
  onDone(): void;
}): ReactNode {
  const { name } = useServer();
  const next = `/servers/${name}/build?${new URLSearchParams({ open: "mcp", api: chosen })}`;
  return (
    <Loaded query={useOwnValues(name, "draft")}>
      {({ env }) => {
        const views = env.filter((each) => each.name === needsSignIn);
        return (
          <>
            <OwnValueList views={views} endpoint="draft" next={next} />
            {views.some(({ connectedAt }) => connectedAt) && (
              <DialogActions>
                <Button onClick={onDone}>List its items</Button>
              </DialogActions>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

export function McpDialog({ api: given, ...props }: McpDialogProps): ReactNode {
  const [{ name }, request] = [useServer(), useDraftRequest()];
  const [chosen, choose] = useState(() => given ?? new URLSearchParams(location.search).get("api") ?? undefined);
  const [connected, setConnected] = useState<McpImport>();
  const listing = useQuery({
    queryKey: ["/mcp-api", name, chosen],
    queryFn: () =>
      request(() => api<McpImport>("GET", `/servers/${name}/mcp-apis/${encodeURIComponent(chosen ?? "")}`)),
    enabled: chosen !== undefined,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
    retry: false,
  });
  const imported = listing.data ?? connected;
  if (imported && !imported.needsSignIn) {
    const lead = imported.update
      ? "Callers see none of these changes until you take them and publish. Your edits are kept."
      : "Pick what the model needs. Callers get these words as they are now, whatever that server says later.";
    return (
      <Dialog title={imported.title ?? imported.api} lead={lead} wide="window" sticky onClose={props.onClose}>
        <McpPicker imported={imported} {...props} />
      </Dialog>
    );
  }
  if (imported)
    return (
      <Dialog
        title={`Connect to ${imported.api}`}
        lead="Each person uses their own account there. Connect yours to see what it offers."
        wide
        onClose={props.onClose}
      >
        <SignIn
          imported={imported}
          onDone={() => (chosen === undefined ? choose(imported.api) : void listing.refetch())}
        />
      </Dialog>
    );
  return (
    <Dialog
      title={chosen === undefined ? "Add from an MCP server" : `Checking ${chosen}`}
      lead="Its tools, resources and prompts become items of this server, behind its sign-in and in its log."
      wide
      sticky
      onClose={props.onClose}
    >
      {chosen === undefined ? (
        <McpSource onConnected={setConnected} onChosen={choose} />
      ) : (
        <Loaded query={listing}>{() => null}</Loaded>
      )}
    </Dialog>
  );
}
