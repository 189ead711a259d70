import { type ReactNode, useMemo, useRef, useState } from "react";
import { toast } from "sonner";
import type { OpenApiImport } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { useUndoable } from "@/components/draft/use-undoable";
import { Dialog } from "@/components/ui/dialog";
import { Field, Select } from "@/components/ui/inputs";
import { Notice } from "@/components/ui/states";
import { Segments } from "@/components/ui/tabs";
import { propertiesOf } from "@/runtime/definition/arguments";
import { limits } from "@/runtime/definition/limits";
import { freeName, variableFor } from "@/runtime/definition/names";
import { itemsOf, type Tool } from "@/runtime/definition/types";
import { addTools, type Binding, bindInputs, fixedInAll, updateTools } from "./add-tools";
import { OpenApiSource } from "./openapi-source";
import { operationsIn } from "./operation-list";
import { OperationPicker } from "./operation-picker";
import { UpdateReview } from "./update-review";
import { type DescriptionReader, useDescription } from "./use-description";
import { useTakenVariables } from "./use-taken-variables";

interface OpenApiDialogProps {
  onAdded(rowId: string): void;
  onClose(): void;
}

const WAYS = ["Update", "Add as another API"] as const;

/** Which parameters the sign-in fills depends on the choice, so the description is read again for it. */
function SignInChoice({
  imported: { signIns, signIn },
  reader,
}: {
  imported: OpenApiImport;
  reader: DescriptionReader;
}): ReactNode {
  const { variables, isPending, error, mutate } = reader;
  if (signIns.length < 2) return null;
  return (
    <>
      <Field label="Sign-in" hint={signIns.find(({ name }) => name === signIn)?.description}>
        {(id) => (
          <Select
            id={id}
            className="w-full"
            value={signIn}
            disabled={isPending}
            onChange={({ target }) => mutate({ ...variables, query: { ...variables?.query, signIn: target.value } })}
          >
            {signIns.map(({ name, label }) => (
              <option key={name} value={name}>
                {label}
              </option>
            ))}
          </Select>
        )}
      </Field>
      {error && <Notice tone="bad">{error.issues[0]?.message ?? error.message}</Notice>}
    </>
  );
}

function NewApi({
  imported,
  reader,
  room,
  onAdded,
  onClose,
}: OpenApiDialogProps & { imported: OpenApiImport; reader: DescriptionReader; room: number }): ReactNode {
  const { store } = useServer();
  const readTaken = useTakenVariables();
  const isAdding = useRef(false);
  const offered = useMemo(() => operationsIn(imported), [imported]);
  const add = async (tools: Tool[], bindings: Binding[]): Promise<void> => {
    if (isAdding.current) return;
    isAdding.current = true;
    const declared = await readTaken().catch(({ message }: Error) => void toast.error(message));
    isAdding.current = false;
    if (!declared) return;
    const picked = bindInputs({ ...imported.definition, tools }, bindings);
    // A second API's variables all get its prefix, so that it is plain which belong together.
    const isSecond = picked.env?.some(({ name }) => declared.includes(name));
    const prefix = isSecond ? `${variableFor(picked.name.split("-")[0] as string)}_` : "";
    const rename = (name: string): string => freeName(prefix + name, declared);
    const unset = (picked.env ?? [])
      .filter((each) => each.default === undefined && !each.optional)
      .map(({ name }) => rename(name));
    onAdded(addTools(store, picked, rename));
    onClose();
    if (unset.length > 0) toast(`Set ${unset.join(" and ")} under Settings.`);
  };
  return (
    <OperationPicker offered={offered} warnings={imported.warnings} room={room} busy={reader.isPending} onAdd={add}>
      <SignInChoice imported={imported} reader={reader} />
    </OperationPicker>
  );
}

function NewerDescription({
  imported,
  room,
  onClose,
}: {
  imported: Required<OpenApiImport>;
  room: number;
  onClose(): void;
}): ReactNode {
  const { store } = useServer();
  const { apis, env = [] } = useDraft().definition;
  const [deleting, setDeleting] = useState(false);
  const [compared] = useState(() => store.getState().definition.tools ?? []);
  const undoable = useUndoable();
  const { update, definition } = imported;
  const offered = useMemo(() => operationsIn(imported), [imported]);
  const prefix = /^\{\{env\.(\w*)BASE_URL/.exec(apis?.[update.api]?.baseUrl ?? "")?.[1] ?? "";
  const apply = (tools: Tool[], bindings: Binding[]): void => {
    // Only the hosts that the new tools name themselves. The API's own address and sign-in stay the author's.
    const allowedHosts = definition.allowedHosts?.filter((host) =>
      tools.some(({ handler }) => "url" in handler && handler.url.includes(`//${host}`)),
    );
    const picked = bindInputs({ ...definition, env: [], allowedHosts, tools }, bindings);
    const kept = JSON.stringify(bindings.map(({ inherited }) => inherited));
    const rename = (name: string): string => (kept.includes(`{{env.${name}}}`) ? name : prefix + name);
    undoable(`Updated the tools of ${update.api}`, () => {
      updateTools(store, update, compared, deleting);
      if (tools.length > 0) addTools(store, picked, rename, update.api);
    });
    onClose();
  };
  const inputs = new Set(definition.tools?.flatMap(({ inputSchema }) => Object.keys(propertiesOf(inputSchema))));
  const common = fixedInAll(compared.filter(({ handler }) => handler.type === "http" && handler.api === update.api));
  const bindings = [...inputs].flatMap((input): Binding[] => {
    const inherited = common.find((each) => each.input === input);
    if (inherited) return [inherited];
    const variable = env.find(({ name }) => name === prefix + variableFor(input));
    const isUsed =
      variable &&
      compared.some(({ handler, fixed }) => JSON.stringify([handler, fixed]).includes(`{{env.${variable.name}}}`));
    return isUsed ? [{ input, secret: variable.secret === true, value: variable.default ?? "" }] : [];
  });
  return (
    <OperationPicker
      offered={offered}
      warnings={imported.warnings}
      room={room}
      update={{ present: update.present, bindings }}
      onAdd={apply}
    >
      <UpdateReview update={update} deleting={deleting} onDeleting={setDeleting} />
    </OperationPicker>
  );
}

export function OpenApiDialog(props: OpenApiDialogProps): ReactNode {
  const room = limits.items - itemsOf(useDraft().definition).length;
  const [imported, setImported] = useState<OpenApiImport>();
  const reader = useDescription(setImported);
  const [way, setWay] = useState<(typeof WAYS)[number]>("Update");
  if (!imported) {
    return (
      <Dialog
        title="Add tools from OpenAPI"
        lead="Swagger 2.0 or OpenAPI 3.0 to 3.2, in JSON or YAML. A newer description updates the tools of an older one."
        wide
        onClose={props.onClose}
      >
        <OpenApiSource reader={reader} />
      </Dialog>
    );
  }
  const update = way === "Update" && imported.update;
  return (
    <Dialog
      title={imported.definition.title ?? "Operations"}
      lead={
        update
          ? `This server has its tools, under the API ${update.api}. Your edits to them are kept.`
          : "Pick what the model needs. It reads every tool in every conversation."
      }
      wide="window"
      sticky
      onClose={props.onClose}
    >
      {imported.update && (
        <div className="flex">
          <Segments label="What to do" options={WAYS} value={way} onChange={setWay} />
        </div>
      )}
      {update ? (
        <NewerDescription imported={imported as Required<OpenApiImport>} room={room} onClose={props.onClose} />
      ) : (
        <NewApi imported={imported} reader={reader} room={room} {...props} />
      )}
    </Dialog>
  );
}
