import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type ApiError, api } from "@/components/api/client";
import { useDraftRequest } from "@/components/api/server-data";
import type { TablesView } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { Button } from "@/components/ui/button";
import { DialogActions } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/inputs";
import { Notice } from "@/components/ui/states";

const PLAINLY_PRIVATE = /^(localhost|127\.[\d.]+|10\.[\d.]+|192\.168\.[\d.]+|\[::1\])$/;

/** Takes a database's URL into the secret `variable`. */
export function ConnectForm({
  variable,
  onConnected,
}: {
  variable: string;
  onConnected(view: TablesView): void;
}): ReactNode {
  const { name } = useServer();
  const request = useDraftRequest();
  const [url, setUrl] = useState("");
  // Only the studio can tell that a name leads to a private address.
  const [refusedHost, setRefusedHost] = useState<string>();
  const { host = "", hostname = "" } = URL.canParse(url) ? new URL(url) : {};
  const approve = PLAINLY_PRIVATE.test(hostname) || refusedHost === host;
  const { mutate, reset, error, isPending } = useMutation<TablesView, ApiError, { force?: boolean; side?: "draft" }>({
    mutationFn: (consent) =>
      request(() => api("PUT", `/servers/${name}/databases/${variable}`, { url, approve, ...consent })),
    onSuccess: onConnected,
    onError: ({ code }) => code === "needs_approval" && setRefusedHost(host),
  });
  const warned = error?.code === "needs_force";
  return (
    <form
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        mutate({ force: warned });
      }}
    >
      <Field
        label="Database URL"
        hint={`It is kept in the secret ${variable}. A user that can only read is the safest.`}
      >
        {(id) => (
          <Input
            id={id}
            autoFocus
            className="font-mono"
            placeholder="postgres://user:password@host:5432/database"
            value={url}
            onChange={({ target }) => {
              setUrl(target.value);
              reset();
            }}
          />
        )}
      </Field>
      {approve && (
        <Notice tone="warn">
          Connecting approves {host}, so that this server may reach it on the private network.
        </Notice>
      )}
      {error && error.code !== "needs_approval" && (
        <Notice tone={warned ? "warn" : "bad"}>{error.issues[0]?.message ?? error.message}</Notice>
      )}
      <DialogActions>
        {warned && <Button onClick={() => mutate({ side: "draft" })}>Only for the draft</Button>}
        <Button type="submit" variant="primary" busy={isPending} disabled={url.trim() === ""}>
          {warned ? "Change it anyway" : approve ? "Approve and connect" : "Connect"}
        </Button>
      </DialogActions>
    </form>
  );
}
