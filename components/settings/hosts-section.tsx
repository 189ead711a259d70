import { type ReactNode, useState } from "react";
import type { ApiError } from "@/components/api/client";
import { useProblems } from "@/components/api/server-data";
import type { SettingsView } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { useUndoable } from "@/components/draft/use-undoable";
import { Button, RemoveButton } from "@/components/ui/button";
import { FieldError, Input } from "@/components/ui/inputs";
import { List, Section } from "@/components/ui/layout";
import { useUnfinished } from "@/components/ui/unfinished";
import { unlessChanged } from "@/components/ui/unless-changed";
import { HOST_HINT, parseAllowedHost } from "@/runtime/definition/hosts";
import { PrivateNetwork } from "./private-network";

/** People paste URLs, so one gives its host and port. */
function hostFrom(typed: string): string {
  const text = typed.trim();
  return text.includes("://") && URL.canParse(text) ? new URL(text).host.replace("%2A", "*") : text.toLowerCase();
}

export function HostsSection({ settings }: { settings: SettingsView }): ReactNode {
  const { store } = useServer();
  const { allowedHosts = [] } = useDraft().definition;
  const problems = useProblems();
  const undoable = useUndoable();
  const [text, setText] = useUnfinished("new host", "");
  const [fault, setFault] = useState<string>();

  const add = async (): Promise<void> => {
    const host = hostFrom(text);
    if (!parseAllowedHost(host)) return setFault(HOST_HINT);
    setText("");
    if (allowedHosts.includes(host)) return;
    store.editHead({ allowedHosts: [...allowedHosts, host] });
    // Only the studio knows the public suffixes. A refused host is taken back, so that it cannot block other saves.
    await store.flush().catch(({ issues }: ApiError) => {
      const hosts = store.getState().definition.allowedHosts ?? [];
      const refused = hosts.filter((_, index) => issues.some(({ path }) => path === `/allowedHosts/${index}`));
      const [first] = refused;
      if (!first) return;
      store.editHead({ allowedHosts: hosts.filter((each) => !refused.includes(each)) });
      setText(unlessChanged("", first));
      setFault(issues[0]?.message);
    });
  };
  return (
    <Section
      title="Allowed hosts"
      lead="Handlers can connect to these and nothing else. The list is part of the draft, so publish a change."
    >
      <List>
        {allowedHosts.map((host, index) => (
          <li key={host} className="flex items-center gap-3 py-2 pr-2 pl-4">
            <span className="wrap-anywhere font-mono">{host}</span>
            <span className="flex-1 text-warn text-xs">
              {problems.find(({ path }) => path === `/allowedHosts/${index}`)?.message}
            </span>
            <RemoveButton
              label={`Remove ${host}`}
              onRemove={() =>
                undoable(`Removed ${host}`, () => store.editHead({ allowedHosts: allowedHosts.toSpliced(index, 1) }))
              }
            />
          </li>
        ))}
      </List>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void add();
        }}
      >
        <div className="flex gap-2">
          <Input
            aria-label="Host"
            placeholder="api.example.com, localhost:8080 or *.example.com"
            className="font-mono"
            value={text}
            aria-invalid={fault !== undefined}
            onChange={({ target }) => {
              setText(target.value);
              setFault(undefined);
            }}
          />
          <Button type="submit">Add host</Button>
        </div>
        <FieldError>{fault}</FieldError>
      </form>
      <PrivateNetwork settings={settings} />
    </Section>
  );
}
