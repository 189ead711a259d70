import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { type ApiError, api, request } from "@/components/api/client";
import { ONLY_NEW, reloadServer } from "@/components/api/server-data";
import type { CurlChoice, CurlImport } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { suggestedLock } from "@/components/settings/suggested-lock";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Checkbox, Textarea } from "@/components/ui/inputs";
import { Notice } from "@/components/ui/states";
import { freeName } from "@/runtime/definition/names";
import type { Lock } from "@/runtime/definition/types";
import { addTools } from "./add-tools";
import { CurlNeeds, CurlValues } from "./curl-values";
import { useTakenVariables } from "./use-taken-variables";

interface Added {
  id: string;
  secrets: [variable: string, value: string, lock?: Lock][];
  warnings: string[];
}

type Roles = Record<string, CurlChoice["role"]>;

async function read(command: string, roles: Roles, signal?: AbortSignal): Promise<CurlImport> {
  const query = new URLSearchParams([["values", "true"], ...Object.entries(roles).map(([id, role]) => [role, id])]);
  return (await request(`/api/v1/import/curl?${query}`, { method: "POST", body: command, signal })).json();
}

export function CurlDialog({ onAdded, onClose }: { onAdded(rowId: string): void; onClose(): void }): ReactNode {
  const { name, store } = useServer();
  const client = useQueryClient();
  const [command, setCommand] = useState("");
  const [roles, setRoles] = useState<Roles>({});
  const preview = useQuery({
    queryKey: ["/curl", command, roles],
    // The wait is for typing to pause, since the next key aborts it.
    queryFn: ({ signal }) =>
      new Promise((resolve) => setTimeout(resolve, 150)).then(() => read(command, roles, signal)),
    enabled: command.trim() !== "",
    placeholderData: keepPreviousData,
    retry: false,
    gcTime: 0,
  });
  const shown = command.trim() === "" ? undefined : preview.data;
  const [locks, setLocks] = useState(true);
  const lockable = Object.keys(shown?.values ?? {}).filter(
    (variable) => shown && suggestedLock(shown.definition, variable),
  );
  const readTaken = useTakenVariables();
  /** The tool is in the draft even if its save fails, so trying again only finishes the work. */
  const [added, setAdded] = useState<Added>();
  const add = async (): Promise<Added> => {
    const imported = await read(command, roles);
    const taken = await readTaken();
    // A pasted credential gets a secret of its own. A shell variable is shared with the draft's of that name.
    const pasted = Object.keys(imported.values);
    const rename = (variable: string): string =>
      pasted.includes(variable)
        ? freeName(variable, [...taken, ...pasted.filter((other) => other !== variable)])
        : variable;
    const secrets = Object.entries(imported.values).map(([variable, value]): Added["secrets"][number] => [
      rename(variable),
      value,
      locks ? suggestedLock(imported.definition, variable) : undefined,
    ]);
    return { secrets, warnings: imported.warnings, id: addTools(store, imported.definition, rename) };
  };
  const { mutate, error, isPending, reset } = useMutation<void, ApiError>({
    async mutationFn() {
      const tool = added ?? (await add());
      setAdded(tool);
      const { id, secrets, warnings } = tool;
      await store.flush();
      for (const [variable, value, lock] of secrets)
        await api("PUT", `/servers/${name}/env/${variable}`, { value, lock }, ONLY_NEW);
      await reloadServer(client, name);
      if (secrets.length > 0)
        toast(`Its credentials are now in ${secrets.map(([variable]) => variable).join(" and ")}, under Settings.`);
      // The dialog has shown these, unless the tool was added before it could.
      for (const warning of warnings.filter((each) => !shown?.warnings.includes(each)))
        toast.warning(warning, { duration: 15_000, closeButton: true });
      onAdded(id);
      onClose();
    },
  });
  return (
    <Dialog
      title="Add a tool from curl"
      lead="Paste a command from an API's docs, or from your browser's Copy as cURL. Each value becomes a secret, an input for the model, or fixed text."
      wide
      sticky
      onClose={onClose}
    >
      <Textarea
        aria-label="Command"
        placeholder={'curl https://api.example.com/tickets?status=open \\\n  -H "Authorization: Bearer …"'}
        spellCheck={false}
        className="min-h-28 font-mono text-xs"
        value={command}
        readOnly={Boolean(added)}
        onChange={({ target }) => {
          setCommand(target.value);
          reset();
        }}
      />
      {shown && !added && (
        <CurlValues
          choices={shown.choices.map((choice) => ({
            ...choice,
            role: choice.roles.find((role) => role === roles[choice.id]) ?? choice.role,
          }))}
          onChoose={(id, role) => setRoles({ ...roles, [id]: role })}
        />
      )}
      {lockable.length > 0 && !added && (
        <Checkbox checked={locks} onChange={({ target }) => setLocks(target.checked)}>
          Lock {lockable.join(" and ")} to this host, so that no code can read {lockable.length === 1 ? "it" : "them"}
        </Checkbox>
      )}
      {shown && !added && <CurlNeeds imported={shown} />}
      {!added &&
        shown?.warnings.map((warning) => (
          <Notice key={warning} tone="warn">
            {warning}
          </Notice>
        ))}
      {error && (
        <Notice tone="bad">
          {added && "The tool is in the draft, but not all of it is saved. "}
          {error.issues[0]?.message ?? error.message}
        </Notice>
      )}
      <DialogActions>
        <Button variant="primary" busy={isPending} disabled={command.trim() === ""} onClick={() => mutate()}>
          {added && error ? "Try again" : "Add tool"}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
