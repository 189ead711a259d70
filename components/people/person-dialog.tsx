import { type ReactNode, useState } from "react";
import { useStudioAction } from "@/components/api/studio-data";
import type { PersonView } from "@/components/api/types";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Checkbox, Field, Input } from "@/components/ui/inputs";
import { readNames, writeNames } from "@/components/ui/names";

/** It sends only what was changed in it, so that another admin's change stays. */
export function PersonDialog({ person, onClose }: { person: PersonView; onClose(): void }): ReactNode {
  const [{ email, groups, suspended, confirmed }, setTyped] = useState<{
    email?: string;
    groups?: string;
    suspended?: boolean;
    confirmed?: boolean;
  }>({});
  const set = (fields: object): void => setTyped((typed) => ({ ...typed, ...fields }));
  const { mutate, isPending } = useStudioAction();
  const isNewEmail = email !== undefined && email.trim().toLowerCase() !== person.email;
  const body = {
    email: isNewEmail ? email.trim() : confirmed ? person.email : undefined,
    groups: groups === undefined ? undefined : readNames(groups),
    suspended,
  };
  const lead = person.linked
    ? "Their next single sign-on replaces the email and the groups."
    : "A change applies at once.";
  return (
    <Dialog title={person.name} lead={lead} sticky onClose={onClose}>
      <form
        className="space-y-3"
        onSubmit={(event) => {
          event.preventDefault();
          mutate({ method: "PATCH", path: `people/${person.id}`, body }, { onSuccess: onClose });
        }}
      >
        <Field label="Email" hint="One that you give or confirm is verified. Tools and single sign-on then trust it.">
          {(id) => (
            <Input
              id={id}
              type="email"
              required
              value={email ?? person.email}
              onChange={({ target }) => set({ email: target.value })}
            />
          )}
        </Field>
        {!person.emailVerified && !isNewEmail && (
          <Checkbox checked={confirmed ?? false} onChange={({ target }) => set({ confirmed: target.checked })}>
            I know that this email is theirs
          </Checkbox>
        )}
        <Field label="Groups" hint="With commas between.">
          {(id) => (
            <Input
              id={id}
              value={groups ?? writeNames(person.groups)}
              onChange={({ target }) => set({ groups: target.value })}
            />
          )}
        </Field>
        <Checkbox checked={suspended ?? person.suspended} onChange={({ target }) => set({ suspended: target.checked })}>
          Suspend their sessions, tokens and clients
        </Checkbox>
        <DialogActions>
          <Button type="submit" variant="primary" busy={isPending}>
            Save
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
