import { UserRound, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/inputs";
import { readNames, writeNames } from "@/components/ui/names";
import type { SourceChoice } from "./use-target";

export function RunAsButton({ target: { runAs, choose } }: { target: SourceChoice }): ReactNode {
  const [form, setForm] = useState<{ email: string; groups: string }>();
  const close = (): void => setForm(undefined);
  return (
    <>
      <IconButton
        icon={UserRound}
        label="Run as…"
        onClick={() => setForm({ email: runAs?.email ?? "", groups: writeNames(runAs?.groups) })}
      />
      {form && (
        <Dialog
          title="Run as…"
          lead="Try it with another email and groups. The log still names you, and personal values stay your own."
          onClose={close}
        >
          <form
            className="space-y-3"
            onSubmit={(event) => {
              event.preventDefault();
              choose({ runAs: { email: form.email.trim() || undefined, groups: readNames(form.groups) } });
              close();
            }}
          >
            <Field label="Email" hint="With none, it runs as someone whose email is not verified.">
              {(id) => (
                <Input
                  id={id}
                  type="email"
                  value={form.email}
                  onChange={({ target }) => setForm({ ...form, email: target.value })}
                />
              )}
            </Field>
            <Field label="Groups" hint="With commas between.">
              {(id) => (
                <Input
                  id={id}
                  value={form.groups}
                  onChange={({ target }) => setForm({ ...form, groups: target.value })}
                />
              )}
            </Field>
            <DialogActions>
              <Button type="submit" variant="primary">
                Use this caller
              </Button>
            </DialogActions>
          </form>
        </Dialog>
      )}
    </>
  );
}

export function RunAsBanner({ target: { runAs, choose } }: { target: SourceChoice }): ReactNode {
  if (!runAs) return null;
  return (
    <div className="flex shrink-0 items-center gap-2 border-b py-1 pr-2 pl-4 text-xs">
      <span className="min-w-0 flex-1 truncate">
        Runs as <span className="font-medium">{runAs.email ?? "someone unverified"}</span>
        {runAs.groups.length > 0 && `, in ${runAs.groups.join(", ")}`}
      </span>
      <IconButton icon={X} label="Run as yourself" onClick={() => choose({ runAs: undefined })} />
    </div>
  );
}
