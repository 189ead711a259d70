import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type ApiError, api } from "@/components/api/client";
import { readDraft } from "@/components/api/server-data";
import type { ServerSummary } from "@/components/api/types";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { DifferenceList } from "@/components/ui/difference-list";
import { Field, FieldError, Input } from "@/components/ui/inputs";
import { Loaded, Notice } from "@/components/ui/states";
import { differences } from "@/runtime/definition/differences";
import { freeName, serverNameFault } from "@/runtime/definition/names";
import { type Definition, ITEM_LISTS, ITEM_NOUNS, LOCKFILE_KEY } from "@/runtime/definition/types";

export interface Imported {
  fileName: string;
  definition: Definition;
  warnings: string[];
  servers: ServerSummary[];
}

interface ImportDialogProps {
  imported: Imported;
  /** The open server, which is offered too when the file has another name. */
  into: string | undefined;
  onDone(name: string): Promise<void> | void;
  onClose(): void;
}

function contents(definition: Definition): string {
  const count = (list: (typeof ITEM_LISTS)[number]): string => {
    const { length } = definition[list] ?? [];
    return `${length} ${length === 1 ? ITEM_NOUNS[list] : list}`;
  };
  const hosts = definition.allowedHosts?.length ? ` Its code can reach ${definition.allowedHosts.join(", ")}.` : "";
  return `It has ${new Intl.ListFormat("en").format(ITEM_LISTS.map(count))}.${hosts}`;
}

export function ImportDialog({ imported, into, onDone, onClose }: ImportDialogProps): ReactNode {
  const [name, setName] = useState(imported.definition.name);
  const taken = imported.servers.map((server) => server.name);
  const exists = taken.includes(name);
  const fault = serverNameFault(name);
  const draft = useQuery({
    queryKey: ["/import", name],
    queryFn: () => readDraft(name),
    enabled: exists,
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
  // A built package carries no tests or evals, which is no reason for the draft to lose its own.
  const tests = imported.definition.tests ?? draft.data?.definition.tests;
  const evals = imported.definition.evals ?? draft.data?.definition.evals;
  const definition = { ...imported.definition, name, ...(tests && { tests }), ...(evals && { evals }) };
  // The studio takes the lockfile out of the definition, and pins the draft's packages to it.
  const { [LOCKFILE_KEY]: lockfile, ...saved } = definition as Definition & { [LOCKFILE_KEY]?: object };
  const changes = draft.data && differences(draft.data.definition, saved);
  const save = useMutation<void, ApiError>({
    async mutationFn() {
      await api(
        "PUT",
        `/servers/${name}`,
        definition,
        draft.data ? { "if-match": draft.data.tag } : { "if-none-match": "*" },
      );
      await onDone(name);
    },
    // The differences that were shown are out of date, so show the new ones.
    onError: (error) => error.status === 412 && exists && draft.refetch(),
  });
  return (
    <Dialog title={`Import ${imported.fileName}`} lead={contents(definition)} wide onClose={onClose}>
      {imported.warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      <Field
        label="Server name"
        hint={
          exists
            ? `This server exists, so its draft gets the ${changes?.length === 1 ? "change" : `${changes?.length ?? ""} changes`} below. Its live version, keys and values stay.`
            : "A new server is made."
        }
      >
        {(id) => (
          <>
            <Input
              id={id}
              className="font-mono"
              value={name}
              aria-invalid={Boolean(fault)}
              onChange={({ target }) => setName(target.value.trim())}
            />
            <FieldError>{fault}</FieldError>
          </>
        )}
      </Field>
      {exists && (
        <Loaded query={draft}>
          {() =>
            changes?.length ? (
              <DifferenceList differences={changes} />
            ) : (
              <Notice>The draft is already the same as this file.</Notice>
            )
          }
        </Loaded>
      )}
      {lockfile && <Notice>Its packages get the versions that they had when it was exported.</Notice>}
      {save.error && (
        <Notice tone="bad">
          {save.error.status === 412 && exists
            ? "The draft has just changed. Look at the differences again."
            : save.error.message}
        </Notice>
      )}
      <DialogActions>
        {into && into !== name && <Button onClick={() => setName(into)}>Update {into} instead</Button>}
        {exists && (
          <Button onClick={() => setName(freeName(imported.definition.name, taken, "-"))}>
            Make a new server instead
          </Button>
        )}
        <Button
          variant="primary"
          busy={save.isPending}
          disabled={Boolean(fault) || (exists && !changes?.length && !(changes && lockfile))}
          onClick={() => save.mutate()}
        >
          {exists ? "Update draft" : "Create server"}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
