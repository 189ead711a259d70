import type { ReactNode } from "react";
import { toast } from "sonner";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { useUndoable } from "@/components/draft/use-undoable";
import { useTakenVariables } from "@/components/import/use-taken-variables";
import { withFields } from "@/components/items/item-edits";
import { Button } from "@/components/ui/button";
import { CheckedInput } from "@/components/ui/checked-input";
import { Select } from "@/components/ui/inputs";
import { Link } from "@/components/ui/link";
import { propertiesOf } from "@/runtime/definition/arguments";
import { parseKeepingDigits } from "@/runtime/definition/exact-json";
import { changedAt, isObject, isSameJson, type JsonObject, own } from "@/runtime/definition/json";
import { freeName, variableFor } from "@/runtime/definition/names";
import type { Row } from "@/runtime/definition/rows";
import { schemaFault } from "@/runtime/definition/schema-check";
import { CALLER_FIELDS } from "@/runtime/definition/template";

/** Undefined gives the input back to the model. */
function withFixed(row: Row<"tools">, name: string, value: unknown): ReturnType<typeof withFields> {
  const fixed = changedAt(row.body.fixed ?? {}, [name], () => value);
  return withFields(row, { fixed: Object.keys(fixed).length > 0 ? fixed : undefined });
}

const STARTING_VALUES: JsonObject = { number: 0, integer: 0, boolean: false, array: [], object: {} };

function Constant({
  name,
  schema,
  value,
  onChange,
}: {
  name: string;
  schema: JsonObject;
  value: unknown;
  onChange(value: unknown): void;
}): ReactNode {
  const isText = [schema.type ?? "string"].flat().includes("string");
  const read = (text: string): unknown => (isText ? text : parseKeepingDigits(text));
  const fault = (text: string): string | undefined => {
    try {
      // A pattern is the author's own, and is not run here.
      return text.includes("{{")
        ? undefined
        : schemaFault(
            { type: schema.type ?? "string", ...(schema.enum !== undefined && { enum: schema.enum }) },
            read(text),
          );
    } catch {
      return "Write it as JSON.";
    }
  };
  return (
    <CheckedInput
      keepAs="fixed"
      aria-label={`Fixed value of ${name}`}
      className="font-mono"
      value={typeof value === "string" ? value : JSON.stringify(value)}
      fault={fault}
      onChange={(text) => onChange(text.includes("{{") ? text : read(text))}
    />
  );
}

/** Chooses where one input of a tool gets its value: from the model, a constant or a variable. */
export function FixedValue({ row, name }: { row: Row<"tools">; name: string }): ReactNode {
  const { store, name: server } = useServer();
  const { rows, definition } = useDraft();
  const [undoable, readTaken] = [useUndoable(), useTakenVariables()];
  const [value, given] = [own(row.body.fixed, name), own(propertiesOf(row.body.inputSchema), name)];
  const schema = isObject(given) ? given : {};
  const variable = /^\{\{env\.(\w+)\}\}$/.exec(typeof value === "string" ? value : "")?.[1];
  const field = CALLER_FIELDS.find((each) => value === `{{@caller.${each}}}`);
  const variables = [...new Set([...(definition.env ?? []).map((each) => each.name), ...(variable ? [variable] : [])])];
  const addVariable = async (): Promise<void> => {
    const added = freeName(variableFor(name), await readTaken());
    const {
      rows: now,
      definition: { env = [] },
    } = store.getState();
    const current = now.filter((each) => each.kind === "tools").find(({ id }) => id === row.id);
    if (!current) return;
    store.editHead({
      env: [
        ...env,
        { name: added, default: typeof value === "string" && value && !value.includes("{{") ? value : undefined },
      ],
    });
    store.edit(withFixed(current, name, `{{env.${added}}}`));
  };
  const choose = (choice: string): void => {
    const [first] = Array.isArray(schema.enum) ? schema.enum : [];
    const constant = schema.default ?? first ?? own(STARTING_VALUES, String(schema.type)) ?? "";
    if (choice === "new") addVariable().catch(({ message }: Error) => toast.error(message));
    else if (choice === "model") undoable(`The model chooses ${name} again`, [withFixed(row, name, undefined)]);
    else store.edit(withFixed(row, name, choice === "constant" ? constant : `{{${choice}}}`));
  };
  const others = rows
    .filter((each) => each.kind === "tools")
    .filter(
      ({ body }) => own(propertiesOf(body.inputSchema), name) !== undefined && own(body.fixed, name) === undefined,
    );
  return (
    <div className="flex flex-wrap items-start gap-1.5">
      <Select
        aria-label={`Source of ${name}`}
        value={value === undefined ? "model" : variable ? `env.${variable}` : field ? `@caller.${field}` : "constant"}
        onChange={({ target }) => choose(target.value)}
      >
        <option value="model">The model chooses it</option>
        <option value="constant">Fixed to a constant</option>
        {variables.map((each) => (
          <option key={each} value={`env.${each}`}>
            Fixed to {each}
          </option>
        ))}
        <option value="new">Fixed to a new variable</option>
        {CALLER_FIELDS.map((each) => (
          <option key={each} value={`@caller.${each}`}>
            Fixed to the caller's {each}
          </option>
        ))}
      </Select>
      {value !== undefined && !variable && !field && (
        <Constant
          name={name}
          schema={schema}
          value={value}
          onChange={(next) => store.edit(withFixed(row, name, next))}
        />
      )}
      {variable && (
        <Link href={`/servers/${server}/settings`} className="text-accent text-xs leading-7 hover:underline">
          Its value
        </Link>
      )}
      {value !== undefined && !isSameJson(value, "") && others.length > 0 && (
        <Button
          variant="quiet"
          onClick={() =>
            undoable(
              `Fixed ${name} in ${others.length} more`,
              others.map((each) => withFixed(each, name, value)),
            )
          }
        >
          Also in {others.length} other {others.length === 1 ? "tool" : "tools"}
        </Button>
      )}
    </div>
  );
}
