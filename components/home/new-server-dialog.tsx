import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { api } from "@/components/api/client";
import { SOURCES, STARTERS, type Starter } from "@/components/starters/starters";
import { Button } from "@/components/ui/button";
import { ChoiceCards } from "@/components/ui/choice-cards";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Field, FieldError, Input } from "@/components/ui/inputs";
import { freeName, serverNameFault } from "@/runtime/definition/names";

export function NewServerDialog({ taken, onClose }: { taken: string[]; onClose(): void }): ReactNode {
  const router = useRouter();
  const [starter, setStarter] = useState(SOURCES[0] as Starter);
  const [typed, setTyped] = useState<string>();
  const name = typed ?? freeName(starter.definition.name, taken, "-");
  const fault = taken.includes(name) ? "A server with this name already exists." : serverNameFault(name);
  const create = useMutation({
    mutationFn: () => api("PUT", `/servers/${name}`, { ...starter.definition, name }, { "if-none-match": "*" }),
    onSuccess: () => router.push(`/servers/${name}/build${starter.opens ? `?open=${starter.opens}` : ""}`),
  });
  const type = (input: HTMLInputElement): void => {
    const { value, selectionStart: cursor } = input;
    // The browser puts the cursor at the end of a value that was not the one typed.
    flushSync(() => setTyped(value.toLowerCase().replace(/[\s_]/g, "-")));
    input.setSelectionRange(cursor, cursor);
  };
  const importFile = (): void => {
    document.querySelector<HTMLElement>('[data-command="Import"]')?.click();
    onClose();
  };
  return (
    <Dialog
      title="New server"
      lead="Start from what you have, or from a starter that shows how it is done."
      wide
      onClose={onClose}
    >
      <form
        className="space-y-4"
        onSubmit={(event) => {
          event.preventDefault();
          if (!fault) create.mutate();
        }}
      >
        <Field label="Name" hint="It becomes the last part of the server's URL.">
          {(id) => (
            <>
              <Input
                id={id}
                value={name}
                aria-invalid={Boolean(fault)}
                onChange={({ target }) => type(target)}
                className="font-mono"
              />
              <FieldError>{fault ?? create.error?.message}</FieldError>
            </>
          )}
        </Field>
        <ChoiceCards label="Your own" name="start" choices={SOURCES} value={starter} onChange={setStarter} />
        <ChoiceCards label="Starters" name="start" choices={STARTERS} value={starter} onChange={setStarter} />
        <DialogActions>
          <Button variant="quiet" className="mr-auto" onClick={importFile}>
            Import an export or a definition…
          </Button>
          <Button type="submit" variant="primary" disabled={Boolean(fault)} busy={create.isPending || create.isSuccess}>
            Create server
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
