import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { type ApiError, api, request } from "@/components/api/client";
import type { CurlImport } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { newRowId } from "@/components/draft/draft-store";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Textarea } from "@/components/ui/inputs";
import { Notice } from "@/components/ui/states";
import { freeName } from "@/runtime/definition/names";
import type { Definition, HttpHandler, Tool } from "@/runtime/definition/types";

/** Renames whatever the draft already has a name for, so that no tool, API or secret of its own is replaced. */
function fitInto(
  draft: Definition,
  { definition, values }: CurlImport,
): { head: Partial<Definition>; tool: Tool; secrets: [string, string][] } {
  const { env = [], apis = {}, allowedHosts = [], tools = [] } = draft;
  const declared = env.map(({ name }) => name);
  const renames = new Map(
    Object.keys(values).map((name) => [
      name,
      freeName(name, [...declared, ...Object.keys(values).filter((other) => other !== name)]),
    ]),
  );
  const renamed: Definition = JSON.parse(
    JSON.stringify(definition).replace(
      /(?<!\\)\{\{env\.(\w+)\}\}/g,
      (_all, name) => `{{env.${renames.get(name) ?? name}}}`,
    ),
  );
  const variables = (definition.env ?? []).map((each) => ({ ...each, name: renames.get(each.name) ?? each.name }));
  const tool = renamed.tools?.[0] as Tool & { handler: HttpHandler };
  const [shared] = Object.entries(renamed.apis ?? {});
  const apiName = shared && freeName(shared[0], Object.keys(apis));
  return {
    head: {
      env: [...env, ...variables.filter(({ name }) => !declared.includes(name))],
      allowedHosts: [...new Set([...allowedHosts, ...(definition.allowedHosts ?? [])])],
      ...(shared && apiName && { apis: { ...apis, [apiName]: shared[1] } }),
    },
    tool: {
      ...tool,
      name: freeName(
        tool.name,
        tools.map(({ name }) => name),
      ),
      handler: { ...tool.handler, api: apiName },
    },
    secrets: Object.entries(values).map(([name, value]) => [renames.get(name) as string, value]),
  };
}

export function CurlDialog({ onAdded, onClose }: { onAdded(rowId: string): void; onClose(): void }): ReactNode {
  const { name, store } = useServer();
  const client = useQueryClient();
  const [command, setCommand] = useState("");
  const { mutate, error, isPending } = useMutation<void, ApiError>({
    async mutationFn() {
      const imported: CurlImport = await (
        await request("/api/v1/import/curl?values=true", { method: "POST", body: command })
      ).json();
      const { head, tool, secrets } = fitInto(store.getState().definition, imported);
      const id = newRowId();
      store.editHead(head);
      store.edit({ id, kind: "tools", body: tool });
      await store.flush();
      for (const [variable, value] of secrets) await api("PUT", `/servers/${name}/env/${variable}`, { value });
      await client.invalidateQueries({ queryKey: [name] });
      if (secrets.length > 0)
        toast(`Its credentials are now in ${secrets.map(([variable]) => variable).join(" and ")}, under Settings.`);
      for (const warning of imported.warnings) toast.warning(warning, { duration: 15_000, closeButton: true });
      onAdded(id);
    },
  });
  return (
    <Dialog
      title="Add a tool from curl"
      lead="Paste a command from an API's docs, or from your browser's Copy as cURL. Credentials move into secrets."
      wide
      sticky
      onClose={onClose}
    >
      <Textarea
        aria-label="Command"
        placeholder={'curl https://api.example.com/tickets?status=open \\\n  -H "Authorization: Bearer …"'}
        spellCheck={false}
        className="min-h-36 font-mono text-xs"
        value={command}
        onChange={({ target }) => setCommand(target.value)}
      />
      {error && <Notice tone="bad">{error.issues[0]?.message ?? error.message}</Notice>}
      <DialogActions>
        <Button variant="primary" busy={isPending} disabled={command.trim() === ""} onClick={() => mutate()}>
          Add tool
        </Button>
      </DialogActions>
    </Dialog>
  );
}
