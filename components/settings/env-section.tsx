import { Lock, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useServerAction, useServerData } from "@/components/api/server-data";
import type { EnvValueView } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { Button, IconButton } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/dialog";
import { Checkbox, FieldError, Input, Textarea } from "@/components/ui/inputs";
import { List, Section } from "@/components/ui/layout";
import { Badge, Loaded } from "@/components/ui/states";
import { envNameFault } from "@/runtime/definition/names";
import type { EnvVariable } from "@/runtime/definition/types";

interface ValueBoxProps {
  label: string;
  secret: boolean;
  placeholder: string;
  value: string;
  onChange(value: string): void;
}

/** A textarea, because a password field would drop the line breaks of a pasted private key. Enter still submits. */
function ValueBox({ label, secret, onChange, ...box }: ValueBoxProps): ReactNode {
  return (
    <Textarea
      {...box}
      rows={1}
      aria-label={label}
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
const tidied = (value: string): string =>
  value.trim().includes("\n") ? value : value.replace(/^[\r\n]+|[\r\n]+$/g, "");

interface VariableRowProps {
  name: string;
  /** Absent when only a value is left, which a published version may still use. */
  variable: EnvVariable | undefined;
  stored: EnvValueView | undefined;
}

function VariableRow({ name, variable, stored }: VariableRowProps): ReactNode {
  const { store } = useServer();
  const { env = [] } = useDraft().definition;
  const action = useServerAction();
  const [typed, setTyped] = useState<string>();
  const [asking, setAsking] = useState(false);
  const secret = Boolean(variable?.secret || stored?.secret);
  const save = (): void => {
    if (typed === undefined) return;
    const request = typed === "" ? { method: "DELETE" } : { method: "PUT", body: { value: tidied(typed) } };
    const onSuccess = (): void => {
      setTyped(undefined);
      toast(`${typed === "" ? "Cleared" : "Saved"} ${name}. It applies to the next call.`);
    };
    action.mutate({ ...request, path: `env/${name}` }, { onSuccess });
  };
  const remove = (): void => {
    if (variable) store.editHead({ env: env.filter((each) => each !== variable) });
    else setAsking(true);
  };
  const missing = variable && !stored && variable.default === undefined && !variable.optional;
  const placeholder =
    stored && secret
      ? "Set. Type to replace it."
      : variable?.default === undefined
        ? "Not set"
        : `default: ${variable.default}`;
  return (
    <li>
      <form
        className="flex items-start gap-2 py-2 pr-2 pl-4"
        onSubmit={(event) => {
          event.preventDefault();
          save();
        }}
      >
        <div className="w-56 shrink-0">
          <div className="flex h-7 items-center gap-1.5">
            <span className="truncate font-mono">{name}</span>
            {secret && <Lock size={12} role="img" aria-label="Secret" className="shrink-0 text-muted" />}
            {missing && <Badge tone="warn">No value</Badge>}
          </div>
          <p className="text-muted text-xs">
            {variable ? variable.description : "Not in the draft. A published version may still use it."}
          </p>
        </div>
        <ValueBox
          label={`Value of ${name}`}
          secret={secret}
          placeholder={placeholder}
          value={typed ?? stored?.value ?? ""}
          onChange={setTyped}
        />
        {typed !== undefined && (
          <Button type="submit" variant="primary" busy={action.isPending}>
            {typed === "" ? "Clear" : "Save"}
          </Button>
        )}
        <IconButton
          icon={Trash2}
          label={variable ? `Remove ${name}` : `Delete the value of ${name}`}
          className="mt-0.5"
          onClick={remove}
        />
      </form>
      {asking && (
        <ConfirmDialog
          title={`Delete the value of ${name}?`}
          lead="A published version that uses it loses it from its next call."
          action="Delete value"
          onConfirm={() => action.mutate({ method: "DELETE", path: `env/${name}` })}
          onClose={() => setAsking(false)}
        />
      )}
    </li>
  );
}

function NewVariable(): ReactNode {
  const { store } = useServer();
  const { env = [] } = useDraft().definition;
  const action = useServerAction();
  const [{ name, value, secret }, setFields] = useState({ name: "", value: "", secret: true });
  const [fault, setFault] = useState<string>();
  const set = (fields: object): void => setFields((old) => ({ ...old, ...fields }));
  const add = (): void => {
    const message = env.some((each) => each.name === name)
      ? "There is already a variable with this name."
      : envNameFault(name);
    setFault(message);
    if (message) return;
    store.editHead({ env: [...env, { name, secret: secret || undefined }] });
    if (value) action.mutate({ method: "PUT", path: `env/${name}`, body: { value: tidied(value) } });
    set({ name: "", value: "" });
  };
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        add();
      }}
    >
      <div className="flex items-start gap-2">
        <div className="w-60 shrink-0">
          <Input
            aria-label="Variable name"
            placeholder="API_TOKEN"
            className="font-mono"
            value={name}
            onChange={({ target }) => set({ name: target.value.trim() })}
          />
        </div>
        <ValueBox
          label="Variable value"
          secret={secret}
          placeholder="Value"
          value={value}
          onChange={(next) => set({ value: next })}
        />
        <Checkbox checked={secret} onChange={({ target }) => set({ secret: target.checked })}>
          Secret
        </Checkbox>
        <Button type="submit">Add variable</Button>
      </div>
      <FieldError>{fault}</FieldError>
    </form>
  );
}

export function EnvSection(): ReactNode {
  const { env: variables = [] } = useDraft().definition;
  return (
    <Section
      title="Variables and secrets"
      lead="Handlers read these from ctx.env. Values are encrypted, and a secret is never shown again and is masked in errors and logs."
    >
      <Loaded query={useServerData("env")}>
        {({ env: values }) => (
          <List>
            {[...new Set([...variables, ...values].map(({ name }) => name))].map((name) => (
              <VariableRow
                key={name}
                name={name}
                variable={variables.find((each) => each.name === name)}
                stored={values.find((each) => each.name === name)}
              />
            ))}
          </List>
        )}
      </Loaded>
      <NewVariable />
    </Section>
  );
}
