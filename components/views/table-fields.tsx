import { ArrowUp, Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { useDraft } from "@/components/draft/draft-context";
import { Button, IconButton } from "@/components/ui/button";
import { Checkbox, Input, Select } from "@/components/ui/inputs";
import { propertiesOf, requiredOf } from "@/runtime/definition/arguments";
import { own } from "@/runtime/definition/json";
import { listedInputs } from "@/runtime/definition/listed-schemas";
import { isListed, type Tool } from "@/runtime/definition/types";
import type { TableView } from "@/runtime/definition/views";
import { FieldInput } from "./field-input";

type Action = NonNullable<TableView["actions"]>[number];

interface TableFieldsProps {
  view: TableView;
  fields: string[];
  onChange(fields: Partial<TableView>): void;
}

const [MOST_COLUMNS, MOST_ACTIONS] = [50, 5];

function Columns({ view: { columns = [] }, fields, onChange }: TableFieldsProps): ReactNode {
  const set = (next: typeof columns): void => onChange({ columns: next.length > 0 ? next : undefined });
  const unused = fields.filter((field) => !columns.some((column) => column.field === field));
  return (
    <fieldset aria-label="Columns" className="space-y-1">
      {columns.map((column, index) => {
        const { field, label = "", link } = column;
        const change = (more: object): void => set(columns.with(index, { ...column, ...more }));
        return (
          <div
            key={field}
            className="grid grid-cols-[minmax(0,1fr)_minmax(0,1fr)_minmax(0,1fr)_auto] items-center gap-1.5"
          >
            <Checkbox checked className="truncate font-mono text-xs" onChange={() => set(columns.toSpliced(index, 1))}>
              {field}
            </Checkbox>
            <Input
              aria-label={`Heading of ${field}`}
              placeholder="Heading"
              maxLength={500}
              value={label}
              onChange={({ target }) => change({ label: target.value || undefined })}
            />
            <FieldInput
              label={`Link of ${field}`}
              placeholder="No link"
              value={link}
              fields={fields}
              onChange={(next) => change({ link: next })}
            />
            <IconButton
              icon={ArrowUp}
              label={`Move ${field} up`}
              disabled={index === 0}
              onClick={() => set(columns.toSpliced(index, 1).toSpliced(index - 1, 0, column))}
            />
          </div>
        );
      })}
      <div className="flex flex-wrap gap-x-3">
        {(columns.length < MOST_COLUMNS ? unused : []).map((field) => (
          <Checkbox
            key={field}
            checked={false}
            className="font-mono text-xs"
            onChange={() => set([...columns, { field }])}
          >
            {field}
          </Checkbox>
        ))}
      </div>
      {columns.length === 0 && (
        <p className="text-muted text-xs">With no column ticked, it shows the first twelve fields.</p>
      )}
    </fieldset>
  );
}

/** An input is given the field of its own name or, if it is named like ticket_id, the row's id. */
function guessedArguments(tool: Tool | undefined, fields: string[]): Action["arguments"] {
  const schema = tool && listedInputs(tool);
  const pairs = Object.keys(propertiesOf(schema)).flatMap((input) => {
    const isRequired = requiredOf(schema).includes(input);
    const field = fields.find((each) => each === input) ?? fields.find((each) => each === "id" && /id$/i.test(input));
    return isRequired && field ? [[input, field]] : [];
  });
  return Object.fromEntries(pairs);
}

function ActionFields({
  action,
  fields,
  onChange,
}: {
  action: Action;
  fields: string[];
  onChange(action: Action | undefined): void;
}): ReactNode {
  const tools = useDraft().definition.tools?.filter(isListed) ?? [];
  const named = (name: string): Tool | undefined => tools.find((tool) => tool.name === name);
  const [tool, given] = [named(action.tool), action.arguments ?? {}];
  const inputs = new Set([...Object.keys(propertiesOf(tool && listedInputs(tool))), ...Object.keys(given)]);
  const bind = (input: string, field: string | undefined): void => {
    const others = Object.entries(given).filter(([name]) => name !== input);
    onChange({ ...action, arguments: Object.fromEntries(field ? [...others, [input, field]] : others) });
  };
  return (
    <fieldset aria-label={`Button ${action.label}`} className="space-y-1 rounded-md border p-2">
      <div className="flex items-center gap-1.5">
        <Input
          aria-label="Button's label"
          maxLength={500}
          value={action.label}
          onChange={({ target }) => onChange({ ...action, label: target.value })}
        />
        <span className="text-muted">calls</span>
        <Select
          aria-label="Button's tool"
          className="w-full font-mono"
          value={action.tool}
          onChange={({ target: { value } }) =>
            onChange({ ...action, tool: value, arguments: guessedArguments(named(value), fields) })
          }
        >
          {[...new Set([action.tool, ...tools.map(({ name }) => name)])].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
        <IconButton icon={X} label={`Remove the button ${action.label}`} onClick={() => onChange(undefined)} />
      </div>
      {[...inputs].map((input) => (
        <div key={input} className="grid grid-cols-2 items-center gap-1.5">
          <span className="truncate font-mono text-xs">{input}</span>
          <FieldInput
            label={`Field for ${input}`}
            placeholder="Not given"
            value={own(given, input)}
            fields={fields}
            onChange={(field) => bind(input, field)}
          />
        </div>
      ))}
    </fieldset>
  );
}

export function TableFields({ owner, ...props }: TableFieldsProps & { owner: string }): ReactNode {
  const [{ view, fields, onChange }, { tools = [] }] = [props, useDraft().definition];
  const { actions = [] } = view;
  const other = tools.find((tool) => isListed(tool) && tool.name !== owner);
  const set = (next: Action[]): void => onChange({ actions: next.length > 0 ? next : undefined });
  const add = ({ name, title }: Tool): void =>
    set([...actions, { label: title ?? name, tool: name, arguments: guessedArguments(other, fields) }]);
  return (
    <>
      <Columns {...props} />
      {actions.map((action, index) => (
        <ActionFields
          // biome-ignore lint/suspicious/noArrayIndexKey: a button has no identity but its place
          key={index}
          action={action}
          fields={fields}
          onChange={(next) => set(next ? actions.with(index, next) : actions.toSpliced(index, 1))}
        />
      ))}
      {other && actions.length < MOST_ACTIONS && (
        <Button variant="quiet" icon={Plus} onClick={() => add(other)}>
          Add a button to each row
        </Button>
      )}
    </>
  );
}
