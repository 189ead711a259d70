import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { useStudioAction } from "@/components/api/studio-data";
import type { OwnValueView } from "@/components/api/types";
import { Button } from "@/components/ui/button";
import { ConfirmButton } from "@/components/ui/confirm-button";
import { Input } from "@/components/ui/inputs";
import { Badge } from "@/components/ui/states";

interface OwnValueProps {
  view: OwnValueView;
  endpoint?: string;
  /** The page to come back to from a sign-in, if it is not this one. */
  next?: string;
  /** The list has values of several servers. */
  withServer?: boolean;
  /** It hears whether the box holds a value that is not saved. */
  onUnsaved?(name: string, isUnsaved: boolean): void;
}

const hostIn = (url: string): string => new URL(url).host;

/** All that the person agrees to by connecting. */
function Terms({ view: { hosts, authorizeUrl, tokenUrl, scope, discover } }: OwnValueProps): ReactNode {
  return (
    <p className="text-muted text-xs">
      It is sent only to <span className="font-medium text-ink">{hosts.join(", ")}</span>.
      {discover && " You sign in there, or at the provider that it names."}
      {authorizeUrl &&
        !discover &&
        ` You sign in at ${hostIn(authorizeUrl)}${scope ? `, which is asked for: ${scope}` : ""}.`}
      {tokenUrl &&
        hostIn(tokenUrl) !== hostIn(authorizeUrl ?? tokenUrl) &&
        ` The token comes from ${hostIn(tokenUrl)}.`}
    </p>
  );
}

/** One of a person's own values: where it goes, and how to give or withdraw it. */
export function OwnValue({ view, endpoint = "live", next, withServer, onUnsaved }: OwnValueProps): ReactNode {
  const { server, name, description, authorizeUrl, terms, connectedAt, refusedAt, unused } = view;
  const [value, showValue] = useState("");
  const setValue = (text: string): void => {
    showValue(text);
    onUnsaved?.(name, text !== "");
  };
  const action = useStudioAction();
  const [path, query] = [`me/servers/${server}/env/${name}`, `?endpoint=${endpoint}&terms=${terms}`];
  const signIn = useMutation({
    mutationFn() {
      const here = new URL(location.href);
      if (here.searchParams.has("error")) here.searchParams.delete("error");
      return api<{ url: string }>("POST", `/${path}/sign-in${query}`, { next: next ?? here.pathname + here.search });
    },
    onSuccess: ({ url }) => location.assign(url),
    onError: ({ message }) => toast.error(message),
  });
  return (
    <li aria-label={name} className="wrap-anywhere space-y-2 px-3 py-2.5">
      <div className="flex flex-wrap items-center gap-x-2">
        <span className="min-w-0 flex-1 font-medium font-mono">{name}</span>
        {withServer && <Badge>{server}</Badge>}
        <Badge tone={connectedAt && !refusedAt ? "good" : "warn"}>
          {refusedAt ? "Refused" : connectedAt ? "Connected" : "Not connected"}
        </Badge>
      </div>
      {refusedAt && (
        <p>
          The API refused it on {new Date(refusedAt).toLocaleString()}. It may have run out, so{" "}
          {authorizeUrl ? "sign in again" : "paste a new one"}.
        </p>
      )}
      {description && <p className="line-clamp-4">{description}</p>}
      <Terms view={view} />
      {unused && (
        <p className="text-muted text-xs">It is for a draft or an earlier version. The live one does not use it.</p>
      )}
      <form
        className="flex flex-wrap gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          action.mutate({ method: "PUT", path: path + query, body: { value } }, { onSuccess: () => setValue("") });
        }}
      >
        {!unused && authorizeUrl && (
          <Button variant={connectedAt ? "plain" : "primary"} busy={signIn.isPending} onClick={() => signIn.mutate()}>
            {connectedAt ? "Sign in again" : `Sign in at ${hostIn(authorizeUrl)}`}
          </Button>
        )}
        {!unused && !authorizeUrl && (
          <div className="min-w-40 flex-1">
            <Input
              aria-label={`Your ${name}`}
              placeholder={connectedAt ? "Paste another to replace it" : "Paste yours"}
              className={value ? "[-webkit-text-security:disc]" : undefined}
              value={value}
              onChange={({ target }) => setValue(target.value)}
            />
          </div>
        )}
        {value && (
          <Button type="submit" variant="primary" busy={action.isPending}>
            Save
          </Button>
        )}
        {connectedAt && !value && (
          <ConfirmButton
            verb="Disconnect"
            subject={name}
            lead={`The studio deletes it. To end it for good, also revoke it at ${view.hosts[0]}.`}
            onConfirm={() => action.mutate({ method: "DELETE", path: path + query })}
          />
        )}
      </form>
    </li>
  );
}
