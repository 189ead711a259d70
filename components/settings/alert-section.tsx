import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useServerAction, useServerData } from "@/components/api/server-data";
import { Button } from "@/components/ui/button";
import { ConfirmButton } from "@/components/ui/confirm-button";
import { Input } from "@/components/ui/inputs";
import { Line, List, Section, Time } from "@/components/ui/layout";
import { Notice } from "@/components/ui/states";

export function AlertSection(): ReactNode {
  const { host, lastSentAt, fault } = useServerData("alert-url").data ?? {};
  const [change, test] = [useServerAction(), useServerAction()];
  const [url, setUrl] = useState("");
  const sendTest = (): void =>
    test.mutate(
      { method: "POST", path: "alert-url/test" },
      { onSuccess: () => toast.success(`${host} took the message.`) },
    );
  return (
    <Section
      title="Alerts"
      lead="A Slack or Mattermost webhook is told when a live tool starts failing, and when it recovers."
    >
      {host && (
        <List>
          <Line>
            <span className="min-w-0 flex-1 truncate font-mono">{host}</span>
            {lastSentAt && (
              <span className="text-muted">
                Last sent at <Time at={lastSentAt} />
              </span>
            )}
            <Button busy={test.isPending} onClick={sendTest}>
              Test
            </Button>
            <ConfirmButton
              verb="Remove"
              subject="the alert URL"
              lead="Nobody is told of an outage until another is set."
              onConfirm={() => change.mutate({ method: "DELETE", path: "alert-url" })}
            />
          </Line>
        </List>
      )}
      {fault && <Notice tone="warn">{fault}</Notice>}
      <form
        className="flex gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          change.mutate({ method: "PUT", path: "alert-url", body: { url } }, { onSuccess: () => setUrl("") });
        }}
      >
        <Input
          aria-label="Alert URL"
          autoComplete="off"
          placeholder="https://hooks.slack.com/services/…"
          value={url}
          onChange={({ target }) => setUrl(target.value)}
        />
        <Button type="submit" disabled={!url.trim()} busy={change.isPending}>
          {host ? "Replace URL" : "Set URL"}
        </Button>
      </form>
    </Section>
  );
}
