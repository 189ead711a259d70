import { Lock, Shield, Split, Trash2, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useServerAction, useServerData } from "@/components/api/server-data";
import type { EnvValueView } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { useUndoable } from "@/components/draft/use-undoable";
import { stillUsedBy } from "@/components/items/dependents";
import { IconButton, RemoveButton } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/dialog";
import { List, Section } from "@/components/ui/layout";
import { Badge, Loaded } from "@/components/ui/states";
import { isSameJson } from "@/runtime/definition/json";
import { describeLock } from "@/runtime/definition/locks";
import type { EnvVariable } from "@/runtime/definition/types";
import { NewVariable } from "./new-variable";
import { PersonalSummary } from "./personal-summary";
import { ProtectionDialog } from "./protection-dialog";
import { suggestedLock, wantsLock } from "./suggested-lock";
import { ValueForm } from "./value-form";

interface VariableRowProps {
  name: string;
  /** Absent when only a value is left, which a published version may still use. */
  variable: EnvVariable | undefined;
  /** The values of all the server's variables. */
  all: EnvValueView[];
}

function VariableRow({ name, variable, all }: VariableRowProps): ReactNode {
  const values = all.filter((each) => each.name === name);
  const { store } = useServer();
  const { rows, definition } = useDraft();
  const undoable = useUndoable();
  const action = useServerAction();
  const [asking, setAsking] = useState(false);
  const [joining, setJoining] = useState(false);
  const [protecting, setProtecting] = useState(false);
  const [splitting, setSplitting] = useState(false);
  const [stored, ofDraft] = [undefined, "draft"].map((side) => values.find((each) => each.side === side));
  const personal = variable?.personal;
  const isSplit = !personal && (splitting || ofDraft !== undefined);
  const lock = personal ?? stored?.lock;
  const offered = !stored && !ofDraft && wantsLock(variable) ? suggestedLock(definition, name, all) : undefined;
  const secret = Boolean(variable?.secret || personal || values.some((each) => each.secret));
  const clear = (query: string): void => action.mutate({ method: "DELETE", path: `env/${name}${query}` });
  const remove = (): void => {
    if (!variable) return setAsking(true);
    const env = definition.env?.filter((each) => each !== variable);
    undoable(`Removed ${name}${stillUsedBy(rows, { kind: "variable", name })}`, () => store.editHead({ env }));
  };
  const join = (): void => {
    setSplitting(false);
    setJoining(false);
    if (ofDraft) clear("?side=draft");
  };
  const missing = variable && !personal && !stored && variable.default === undefined && !variable.optional;
  return (
    <li className="space-y-1.5 py-2 pr-2 pl-4">
      <div className="flex items-start gap-x-2 max-sm:flex-wrap">
        <div className="w-full shrink-0 sm:w-56">
          <div className="flex h-7 items-center gap-1.5">
            <span className="truncate font-mono">{name}</span>
            {secret && <Lock size={12} role="img" aria-label="Secret" className="shrink-0 text-muted" />}
            {lock && <Badge>{personal ? "Personal" : "Locked"}</Badge>}
            {missing && <Badge tone="warn">No value</Badge>}
          </div>
          <p className="text-muted text-xs">
            {variable ? variable.description : "Not in the draft. A published version may still use it."}
          </p>
        </div>
        {personal ? (
          <PersonalSummary variable={name} />
        ) : (
          <ValueForm
            name={name}
            secret={secret}
            stored={stored}
            offeredLock={offered}
            fallback={variable?.default === undefined ? "Not set" : `default: ${variable.default}`}
          />
        )}
        <IconButton
          icon={Shield}
          label={`Lock ${name}, or make it personal`}
          disabled={!variable}
          className="mt-0.5"
          onClick={() => setProtecting(true)}
        />
        <IconButton
          icon={Split}
          label={`Let the draft differ in ${name}`}
          disabled={isSplit || personal !== undefined}
          className="mt-0.5"
          onClick={() => setSplitting(true)}
        />
        <RemoveButton
          icon={Trash2}
          label={variable ? `Remove ${name}` : `Delete the value of ${name}`}
          className="mt-0.5"
          onRemove={remove}
        />
      </div>
      {lock && <p className="wrap-anywhere text-muted text-xs sm:pl-58">It goes only in {describeLock(lock)}.</p>}
      {personal && values.length > 0 && (
        <p className="text-muted text-xs sm:pl-58">
          Its shared value is kept for the versions that use it.{" "}
          <button type="button" className="text-accent underline" onClick={() => setAsking(true)}>
            Delete that
          </button>
        </p>
      )}
      {isSplit && ofDraft?.lock && !isSameJson(ofDraft.lock, stored?.lock) && (
        <p className="text-warn text-xs sm:pl-58">
          Until it is entered again, the draft's value goes only in {describeLock(ofDraft.lock)}.
        </p>
      )}
      {protecting && variable && <ProtectionDialog variable={variable} onClose={() => setProtecting(false)} />}
      {isSplit && (
        <div className="flex items-start gap-x-2 max-sm:flex-wrap sm:pr-8">
          <span className="w-full shrink-0 pt-1 text-muted text-xs sm:w-56 sm:text-right">
            In the draft and the playground
          </span>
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
          lead="A published version that uses it loses it at once, and its calls in flight are stopped."
          action="Delete value"
          onConfirm={() => {
            setAsking(false);
            clear("");
            join();
          }}
          onClose={() => setAsking(false)}
        />
      )}
    </li>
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
                all={values}
              />
            ))}
          </List>
        )}
      </Loaded>
      <NewVariable />
    </Section>
  );
}
