import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { type ServerRequest, useServerAction } from "@/components/api/server-data";
import type { EnvValueView } from "@/components/api/types";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/dialog";
import { Checkbox, Textarea } from "@/components/ui/inputs";
import { unlessChanged } from "@/components/ui/unless-changed";
import type { Lock } from "@/runtime/definition/types";

interface ValueBoxProps {
  label: string;
  secret: boolean;
  invalid?: boolean;
  placeholder: string;
  value: string;
  onChange(value: string): void;
}

/** A textarea, because a password field would drop the line breaks of a pasted private key. Enter still submits. */
export function ValueBox({ label, secret, invalid, onChange, ...box }: ValueBoxProps): ReactNode {
  return (
    <Textarea
      {...box}
      rows={1}
      aria-label={label}
      aria-invalid={invalid}
      autoComplete="off"
      spellCheck={false}
      className={secret && box.value ? "font-mono [-webkit-text-security:disc]" : "font-mono"}
      onChange={({ target }) => onChange(target.value)}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || event.shiftKey) return;
        event.preventDefault();
        event.currentTarget.form?.requestSubmit();
      }}
    />
  );
}

/** A copied token often brings a line break along. One of several lines, such as a private key, is kept whole. */
export const tidied = (value: string): string =>
  value.trim().includes("\n") ? value : value.replace(/^[\r\n]+|[\r\n]+$/g, "");

interface ValueFormProps extends Pick<EnvValueView, "name" | "side" | "secret"> {
  stored: EnvValueView | undefined;
  /** What applies while it has no value. */
  fallback: string;
  /** Its first value gets this lock, unless the author says no. */
  offeredLock?: Lock;
}

/** One value of a variable: its own, or the draft's. */
export function ValueForm({ name, side, secret, stored, fallback, offeredLock }: ValueFormProps): ReactNode {
  const action = useServerAction();
  const [typed, setTyped] = useState<string>();
  const subject = side ? `${name} for the draft` : name;
  const [asking, setAsking] = useState(false);
  const [locks, setLocks] = useState(true);
  const value = typed === undefined ? undefined : tidied(typed);
  const send = (request: Pick<ServerRequest, "method" | "body">, done: string): void => {
    const onSuccess = (): void => {
      setTyped(unlessChanged<string | undefined>(typed, undefined));
      toast(`${done} ${subject}. It applies to the next call.`);
    };
    setAsking(false);
    action.mutate({ ...request, path: `env/${name}${side ? "?side=draft" : ""}` }, { onSuccess });
  };
  const save = (): void => {
    if (value) send({ method: "PUT", body: { value, lock: locks ? offeredLock : undefined } }, "Saved");
    else if (value === "" && stored) setAsking(true);
    else setTyped(undefined);
  };
  return (
    <form
      className="flex min-w-0 flex-1 flex-wrap items-start gap-x-2 *:first:w-0 *:first:flex-1"
      onSubmit={(event) => {
        event.preventDefault();
        save();
      }}
    >
      <ValueBox
        label={side ? `The draft's own ${name}` : `Value of ${name}`}
        secret={secret}
        invalid={stored?.damaged && typed === undefined}
        placeholder={
          stored?.damaged ? "Damaged. Type it again." : stored && secret ? "Set. Type to replace it." : fallback
        }
        value={typed ?? stored?.value ?? ""}
        onChange={setTyped}
      />
      {(value || (value === "" && stored)) && (
        <Button type="submit" variant="primary" busy={action.isPending}>
          {value ? "Save" : "Clear"}
        </Button>
      )}
      {offeredLock && (
        <Checkbox
          className="wrap-anywhere w-full text-xs"
          checked={locks}
          onChange={({ target }) => setLocks(target.checked)}
        >
          Lock it to {offeredLock.hosts.join(", ")}, so that no code can read it
        </Checkbox>
      )}
      {asking && (
        <ConfirmDialog
          title={`Delete the value of ${subject}?`}
          lead={`${side ? "The draft" : "The live version"} loses it from its next call.${secret ? " A secret cannot be brought back." : ""}`}
          action="Delete value"
          onConfirm={() => send({ method: "DELETE" }, "Cleared")}
          onClose={() => {
            setAsking(false);
            setTyped(undefined);
          }}
        />
      )}
    </form>
  );
}
