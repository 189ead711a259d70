import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type ApiError, api } from "@/components/api/client";
import { useDraftRequest } from "@/components/api/server-data";
import type { McpImport } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { Button } from "@/components/ui/button";
import { DialogActions } from "@/components/ui/dialog";
import { Field, Input, Select, Textarea } from "@/components/ui/inputs";
import { Line, List } from "@/components/ui/layout";
import { Notice } from "@/components/ui/states";
import { mcpApisOf } from "./mcp-edits";

interface McpSourceProps {
  onConnected(imported: McpImport): void;
  onChosen(api: string): void;
}

/** Asks for a new server, or for one that the draft has already. */
export function McpSource({ onConnected, onChosen }: McpSourceProps): ReactNode {
  const [{ name }, { definition }, request] = [useServer(), useDraft(), useDraftRequest()];
  const [known] = useState(() => mcpApisOf(definition));
  const [[source, token], setTyped] = useState(["", ""]);
  const [choice, setChoice] = useState<{ entries: string[]; entry?: string }>();
  const { mutate, reset, error, isPending } = useMutation<McpImport, ApiError, boolean>({
    mutationFn: (approve) =>
      request(() => api("POST", `/servers/${name}/mcp-apis`, { source, token, entry: choice?.entry, approve })),
    onSuccess: (imported) => onConnected(imported),
    onError: ({ details }) =>
      Array.isArray(Object(details).entries) &&
      setChoice({ entries: Object(details).entries, entry: Object(details).entries[0] }),
  });
  const approve = error?.code === "needs_approval";
  return (
    <form
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        mutate(approve);
      }}
    >
      <Field
        label="URL or configuration"
        hint="Credentials in it become locked secrets. If the server uses OAuth, each person signs in there."
      >
        {(id) => (
          <Textarea
            id={id}
            autoFocus
            spellCheck={false}
            placeholder={'https://mcp.example.com/mcp\nor {"mcpServers": {…}}'}
            className="min-h-24 font-mono text-xs"
            value={source}
            onChange={({ target }) => {
              setTyped([target.value, token]);
              setChoice(undefined);
              reset();
            }}
          />
        )}
      </Field>
      {choice && (
        <Field label="Server">
          {(id) => (
            <Select
              id={id}
              value={choice.entry}
              onChange={({ target }) => {
                setChoice({ ...choice, entry: target.value });
                reset();
              }}
            >
              {choice.entries.map((each) => (
                <option key={each}>{each}</option>
              ))}
            </Select>
          )}
        </Field>
      )}
      <Field label="Key or token" hint="Optional. It is sent as a bearer token.">
        {(id) => (
          <Input
            id={id}
            className={token ? "[-webkit-text-security:disc]" : undefined}
            value={token}
            onChange={({ target }) => setTyped([source, target.value])}
          />
        )}
      </Field>
      {error && (
        <Notice tone={approve || "entries" in error.details ? "warn" : "bad"}>
          {error.issues[0]?.message ?? error.message}
        </Notice>
      )}
      <DialogActions>
        <Button type="submit" variant="primary" busy={isPending} disabled={source.trim() === ""}>
          {approve ? "Approve and connect" : "Connect"}
        </Button>
      </DialogActions>
      <List>
        {known.map((each) => (
          <Line key={each}>
            <p className="min-w-0 flex-1 truncate">
              <span className="font-medium">{each}</span>{" "}
              <span className="font-mono text-muted text-xs">{definition.apis?.[each]?.baseUrl}</span>
            </p>
            <Button aria-label={`Check ${each} for changes`} onClick={() => onChosen(each)}>
              Check for changes
            </Button>
          </Line>
        ))}
      </List>
    </form>
  );
}
