import { ExternalLink, KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useServerData } from "@/components/api/server-data";
import { useServer } from "@/components/draft/draft-context";
import { useChangeSettings } from "@/components/settings/use-change-settings";
import { Button } from "@/components/ui/button";
import { Copyable, copyText } from "@/components/ui/copy";
import { ConfirmDialog } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import { cloudObstacle, isLoopback, type Snippet, snippets } from "./snippets";

const NO_KEY_YET = "YOUR_KEY";

function Labelled({ label, note, children }: { label: string; note?: string | false; children: ReactNode }): ReactNode {
  return (
    <div>
      <h3 className="mb-1 font-medium text-muted text-xs">{label}</h3>
      {children}
      {note && <p className="mt-1 text-muted text-xs">{note}</p>}
    </div>
  );
}

function CloudNotes({ host, needsKey }: { host: string; needsKey: boolean }): ReactNode {
  const { url, canEdit } = useServer();
  const change = useChangeSettings();
  const [asking, setAsking] = useState(false);
  const obstacle = cloudObstacle(url);
  return (
    <>
      {obstacle && (
        <Notice tone="warn">
          {host} calls from its own cloud, and {obstacle}. Put the studio behind a reverse proxy or a tunnel with a
          public HTTPS address, and start it with MORTISE_URL set to that.
        </Notice>
      )}
      {needsKey && (
        <Notice tone="warn">
          <span className="mr-3">{host} cannot send a key.</span>
          {canEdit && (
            <Button className="text-ink" onClick={() => setAsking(true)}>
              Let people sign in with OAuth
            </Button>
          )}
        </Notice>
      )}
      {asking && (
        <ConfirmDialog
          title="Let people sign in?"
          lead="From the next call, this server also admits people who have an account in this studio. Settings can limit that to some."
          action="Let people sign in"
          onConfirm={() => {
            setAsking(false);
            change({ access: "oauth", base: { access: "key" } });
          }}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}

interface ConnectDetailsProps {
  /** A key that was just made. No other can be shown, since only hashes are stored. */
  newKey: string | undefined;
  createKey: { busy: boolean; create(label: string): Promise<string> };
}

/** The URL, a key, and what to paste into each host. */
export function ConnectDetails({ newKey, createKey: { busy, create } }: ConnectDetailsProps): ReactNode {
  const { name, url, canEdit } = useServer();
  const { access = "key" } = useServerData("settings").data ?? {};
  const all = (key: string): Snippet[] =>
    snippets(name, url, access === "key" ? key : undefined, access === "public" ? undefined : key);
  const createAndCopy = (index: number, host: string): void =>
    void create(host).then(
      (key) => copyText(all(key)[index]?.text as string, `Made a key for ${host}, and copied the snippet`),
      // The refusal has been shown.
      () => {},
    );
  const tabs = all(newKey ?? NO_KEY_YET).map(({ host, where, text, link, cloud }, index) => {
    const lacksKey = !newKey && (text + where + link).search(/YOUR_KEY|to the key/) !== -1;
    return {
      label: host,
      content: (
        <div className="space-y-2 pt-2">
          {cloud && <CloudNotes host={host} needsKey={access === "key"} />}
          <p className="text-muted">{where}</p>
          <Copyable label={`${host} snippet`} text={text} />
          {lacksKey && canEdit && (
            <Button icon={KeyRound} busy={busy} onClick={() => createAndCopy(index, host)}>
              Create a key and copy
            </Button>
          )}
          {link && !lacksKey && (
            <a href={link} className="inline-flex h-7 items-center gap-1.5 text-accent hover:underline">
              <ExternalLink size={14} /> Add to {host}
            </a>
          )}
        </div>
      ),
    };
  });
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
      {newKey && (
        <Labelled label="Key" note="Copy it now. It is not shown again.">
          <Copyable label="Key" text={newKey} />
        </Labelled>
      )}
      {access === "oauth" && (
        <p className="text-muted">Each person signs in to this studio when their host first connects.</p>
      )}
      <Tabs label="Hosts" tabs={tabs} />
    </div>
  );
}
