import { Lock, Split, Trash2, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useServerAction, useServerData } from "@/components/api/server-data";
import type { EnvValueView } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { Button, IconButton } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/dialog";
import { Checkbox, FieldError, Input } from "@/components/ui/inputs";
import { List, Section } from "@/components/ui/layout";
import { Badge, Loaded } from "@/components/ui/states";
import { useUnfinished } from "@/components/ui/unfinished";
import { envNameFault } from "@/runtime/definition/names";
import type { EnvVariable } from "@/runtime/definition/types";
import { tidied, ValueBox, ValueForm } from "./value-form";

interface VariableRowProps {
  name: string;
  /** Absent when only a value is left, which a published version may still use. */
  variable: EnvVariable | undefined;
  values: EnvValueView[];
}

function VariableRow({ name, variable, values }: VariableRowProps): ReactNode {
  const { store } = useServer();
  const { env = [] } = useDraft().definition;
  const action = useServerAction();
  const [asking, setAsking] = useState(false);
  const [joining, setJoining] = useState(false);
  const [splitting, setSplitting] = useState(false);
  const [stored, ofDraft] = [undefined, "draft"].map((side) => values.find((each) => each.side === side));
  const isSplit = splitting || ofDraft !== undefined;
  const secret = Boolean(variable?.secret || values.some((each) => each.secret));
  const clear = (query: string): void => action.mutate({ method: "DELETE", path: `env/${name}${query}` });
  const remove = (): void => {
    if (variable) store.editHead({ env: env.filter((each) => each !== variable) });
    else setAsking(true);
  };
  const join = (): void => {
    setSplitting(false);
    if (ofDraft) clear("?side=draft");
  };
  const missing = variable && !stored && variable.default === undefined && !variable.optional;
  return (
    <li className="space-y-1.5 py-2 pr-2 pl-4">
      <div className="flex items-start gap-2">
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
        <ValueForm
          name={name}
          secret={secret}
          stored={stored}
          fallback={variable?.default === undefined ? "Not set" : `default: ${variable.default}`}
        />
        <IconButton
          icon={Split}
          label={`Let the draft differ in ${name}`}
          disabled={isSplit}
          className="mt-0.5"
          onClick={() => setSplitting(true)}
        />
        <IconButton
          icon={Trash2}
          label={variable ? `Remove ${name}` : `Delete the value of ${name}`}
          className="mt-0.5"
          onClick={remove}
        />
      </div>
      {isSplit && (
        <div className="flex items-start gap-2 pr-8">
          <span className="w-56 shrink-0 pt-1 text-right text-muted text-xs">In the draft and the playground</span>
          <ValueForm name={name} side="draft" secret={secret} stored={ofDraft} fallback="The same as above" />
          <IconButton
            icon={X}
            label={`Use one ${name} everywhere`}
            className="mt-0.5"
            onClick={() => (ofDraft ? setJoining(true) : join())}
          />
        </div>
      )}
      {joining && (
        <ConfirmDialog
          title={`Delete the draft's value of ${name}?`}
          lead="The playground then uses the value that the live server uses."
          action="Delete value"
          onConfirm={join}
          onClose={() => setJoining(false)}
        />
      )}
      {asking && (
        <ConfirmDialog
          title={`Delete the value of ${name}?`}
          lead="A published version that uses it loses it from its next call."
          action="Delete value"
          onConfirm={() => {
            clear("");
            join();
          }}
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
  // What is no name may be a pasted NAME=value.
  const [name, setName] = useUnfinished("new variable", "", (typed) => !envNameFault(typed));
  const [value, setValue] = useState("");
  const [secret, setSecret] = useState(true);
  const [fault, setFault] = useState<string>();
  const add = (): void => {
    const message = env.some((each) => each.name === name)
      ? "There is already a variable with this name."
      : envNameFault(name);
    setFault(message);
    if (message) return;
    store.editHead({ env: [...env, { name, secret: secret || undefined }] });
    if (value) action.mutate({ method: "PUT", path: `env/${name}`, body: { value: tidied(value) } });
    setName("");
    setValue("");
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
            onChange={({ target }) => setName(target.value.trim())}
          />
        </div>
        <ValueBox label="Variable value" secret={secret} placeholder="Value" value={value} onChange={setValue} />
        <Checkbox checked={secret} onChange={({ target }) => setSecret(target.checked)}>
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
                values={values.filter((each) => each.name === name)}
              />
            ))}
          </List>
        )}
      </Loaded>
      <NewVariable />
    </Section>
  );
}
