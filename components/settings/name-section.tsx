import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { useServer } from "@/components/draft/draft-context";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Field, FieldError, Input } from "@/components/ui/inputs";
import { Section } from "@/components/ui/layout";
import { serverNameFault } from "@/runtime/definition/names";

const ACTIONS = {
  Rename: {
    lead: "The old URL, its keys and its sign-ins keep working. No other server can take the old name until this one is deleted.",
    request: ["PUT", "name"],
    ending: "",
  },
  Duplicate: {
    lead: "The copy gets the draft, the limits and who may edit. It gets no value, key, approval, connection or store.",
    request: ["POST", "copies"],
    ending: "-copy",
  },
} as const;
type Verb = keyof typeof ACTIONS;

function NameDialog({ verb, onClose }: { verb: Verb; onClose(): void }): ReactNode {
  const [{ name, store }, { lead, request, ending }] = [useServer(), ACTIONS[verb]];
  const [next, setNext] = useState(name + ending);
  const fault = serverNameFault(next);
  const send = useMutation({
    mutationFn: () => store.flush().then(() => api(request[0], `/servers/${name}/${request[1]}`, { name: next })),
    // All that the page holds is kept under the old name.
    onSuccess: () => location.assign(`/servers/${next}/settings`),
  });
  return (
    <Dialog title={`${verb} ${name}`} lead={lead} onClose={onClose}>
      <form
        className="space-y-4"
        onChange={send.reset}
        onSubmit={(event) => {
          event.preventDefault();
          send.mutate();
        }}
      >
        <Field label="New name">
          {(id) => (
            <>
              <Input
                id={id}
                className="font-mono"
                value={next}
                aria-invalid={Boolean(fault)}
                onChange={({ target }) => setNext(target.value)}
              />
              <FieldError>{fault ?? send.error?.message}</FieldError>
            </>
          )}
        </Field>
        <DialogActions>
          <Button
            type="submit"
            variant="primary"
            disabled={Boolean(fault) || next === name}
            busy={send.isPending || send.isSuccess}
          >
            {verb} server
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}

export function NameSection(): ReactNode {
  const [verb, setVerb] = useState<Verb>();
  return (
    <Section title="Rename or duplicate" lead="A copy is a server of its own, such as one for staging.">
      <div className="flex gap-2">
        <Button onClick={() => setVerb("Rename")}>Rename…</Button>
        <Button onClick={() => setVerb("Duplicate")}>Duplicate…</Button>
      </div>
      {verb && <NameDialog verb={verb} onClose={() => setVerb(undefined)} />}
    </Section>
  );
}
