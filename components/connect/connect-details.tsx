import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { useServerData } from "@/components/api/server-data";
import { useServer } from "@/components/draft/draft-context";
import { Button } from "@/components/ui/button";
import { Copyable } from "@/components/ui/copy";
import { Tabs } from "@/components/ui/tabs";
import { isLoopback, snippets } from "./snippets";

function Labelled({ label, note, children }: { label: string; note?: string | false; children: ReactNode }): ReactNode {
  return (
    <div>
      <h3 className="mb-1 font-medium text-muted text-xs">{label}</h3>
      {children}
      {note && <p className="mt-1 text-muted text-xs">{note}</p>}
    </div>
  );
}

interface ConnectDetailsProps {
  /** A key that was just made. No other can be shown, since only hashes are stored. */
  newKey: string | undefined;
  /** Offered in the key's place when there is none to show. */
  createKey?: { busy: boolean; onClick(): void };
}

/** The URL, a key, and what to paste into each host. */
export function ConnectDetails({ newKey, createKey }: ConnectDetailsProps): ReactNode {
  const { name, url } = useServer();
  const isPublic = useServerData("settings").data?.access === "public";
  const tabs = snippets(name, url, newKey ?? (isPublic ? undefined : "YOUR_KEY")).map(({ host, where, text }) => ({
    label: host,
    content: (
      <div className="space-y-2 pt-2">
        <p className="text-muted">{where}</p>
        <Copyable label={`${host} snippet`} text={text} />
      </div>
    ),
  }));
  return (
    <div className="space-y-4">
      <Labelled
        label="URL"
        note={
          isLoopback(url) &&
          "This address works on this machine only. To reach it from others, start Mortise with MORTISE_HOST and MORTISE_URL."
        }
      >
        <Copyable label="URL" text={url} />
      </Labelled>
      {newKey ? (
        <Labelled label="Key" note="Copy it now. It is not shown again.">
          <Copyable label="Key" text={newKey} />
        </Labelled>
      ) : (
        createKey &&
        !isPublic && (
          <Labelled label="Key" note="Existing keys keep working. A new one is filled into the snippets.">
            <Button icon={KeyRound} {...createKey}>
              Create a key
            </Button>
          </Labelled>
        )
      )}
      <Tabs label="Hosts" tabs={tabs} />
    </div>
  );
}
