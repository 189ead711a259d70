import { FileCode } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { deletion } from "@/components/draft/edits";
import { useUndoable } from "@/components/draft/use-undoable";
import { withFields } from "@/components/items/item-edits";
import { packagePath, usePackageChange } from "@/components/packages/use-packages";
import { useLastResult } from "@/components/playground/run-history";
import { splitChoices } from "@/components/schema/property-list";
import { Button } from "@/components/ui/button";
import { CheckedInput } from "@/components/ui/checked-input";
import { Checkbox, Field, Select } from "@/components/ui/inputs";
import { own } from "@/runtime/definition/json";
import type { Row } from "@/runtime/definition/rows";
import { fieldsIn, rowsIn } from "@/runtime/definition/rows-in";
import { type ChartView, type CodeView, type View, viewShape } from "@/runtime/definition/views";
import { usesOf } from "@/runtime/references/uses";
import { FieldInput } from "./field-input";
import { choiceOf, startingView, VIEW_CHOICES, type ViewChoice } from "./starting-views";
import { TableFields } from "./table-fields";

const REACT_PACKAGES = ["react", "react-dom", "@types/react"];
const MOST_SERIES = 8;

function ChartFields({
  view,
  fields,
  onChange,
}: {
  view: ChartView;
  fields: string[];
  onChange(fields: Partial<ChartView>): void;
}): ReactNode {
  const { kind = "bar", x, y = [] } = view;
  const toggle = (field: string): void =>
    onChange({ y: y.includes(field) ? y.filter((each) => each !== field) : [...y, field] });
  return (
    <>
      <div className="flex items-center gap-1.5">
        <Select
          aria-label="Kind of chart"
          className="shrink-0"
          value={kind}
          onChange={({ target }) => onChange({ kind: target.value as "bar" })}
        >
          <option value="bar">Bars</option>
          <option value="line">Lines</option>
        </Select>
        <span className="text-muted">by</span>
        <FieldInput
          label="Across"
          placeholder="The first field that is no number"
          value={x}
          fields={fields}
          onChange={(next) => onChange({ x: next })}
        />
      </div>
      <fieldset aria-label="Numbers" className="flex flex-wrap gap-x-3">
        {[...new Set([...fields.filter((field) => field !== x), ...y])].map((field) => (
          <Checkbox
            key={field}
            className="font-mono text-xs"
            checked={y.includes(field)}
            disabled={y.length >= MOST_SERIES && !y.includes(field)}
            onChange={() => toggle(field)}
          >
            {field}
          </Checkbox>
        ))}
      </fieldset>
    </>
  );
}

function CodeFields({
  view,
  onChange,
  onOpen,
}: {
  view: CodeView;
  onChange(fields: Partial<CodeView>): void;
  onOpen(file: string): void;
}): ReactNode {
  const withOrigins = (key: string, text: string): Partial<CodeView> => ({
    csp: { ...view.csp, [key]: splitChoices(text).length > 0 ? splitChoices(text) : undefined },
  });
  const origins = (key: "connectDomains" | "resourceDomains", label: string, placeholder: string): ReactNode => (
    <Field label={label}>
      {(id) => (
        <CheckedInput
          keepAs={key}
          id={id}
          className="font-mono"
          placeholder={placeholder}
          value={view.csp?.[key]?.join(", ") ?? ""}
          fault={(text) => viewShape.safeParse({ ...view, ...withOrigins(key, text) }).error?.issues[0]?.message}
          onChange={(text) => onChange(withOrigins(key, text))}
        />
      )}
    </Field>
  );
  return (
    <>
      <Button icon={FileCode} onClick={() => onOpen(view.file)}>
        Edit {view.file}
      </Button>
      <div className="grid grid-cols-2 gap-3">
        {origins("connectDomains", "It may send requests to", "https://api.example.com")}
        {origins("resourceDomains", "It may load scripts and images from", "https://cdn.example.com")}
      </div>
    </>
  );
}

export function ViewFields({ row, onOpen }: { row: Row<"tools">; onOpen(file: string): void }): ReactNode {
  const [{ store }, { rows, definition }, undoable] = [useServer(), useDraft(), useUndoable()];
  const { name, view, _meta } = row.body;
  const result = useLastResult(row.id);
  const sample = rowsIn(result, view?.type === "code" ? undefined : view?.rows) ?? [];
  const fields = fieldsIn(sample);
  const packages = usePackageChange();
  const change = (more: Partial<View>): void => store.edit(withFields(row, { view: { ...view, ...more } }));
  const installReact = async (): Promise<void> => {
    for (const each of REACT_PACKAGES.filter((wanted) => !own(definition.dependencies, wanted)))
      await packages.mutateAsync({ method: "PUT", path: packagePath(each) });
  };
  const choose = (choice: ViewChoice | ""): void => {
    const [next, ...added] = choice ? startingView(choice, name, rows, sample) : [];
    // The old view's file goes with it, unless something else uses that.
    const isOwn = (each: Row): boolean =>
      view?.type === "code" &&
      each.kind === "files" &&
      each.body.path === view.file &&
      usesOf(rows, { kind: "file", name: view.file }).length === 1;
    const edits = [withFields(row, { view: next }), ...added, ...rows.filter(isOwn).map(deletion)];
    if (view) undoable(choice ? `Changed the view of ${name}` : `Removed the view of ${name}`, edits);
    else store.edit(...edits);
    if (choice === "tsx") installReact().catch(({ message }: Error) => toast.error(message));
  };
  const { visibility, ...ui } = Object(_meta?.ui);
  const setVisibility = (next: string[] | undefined): void => {
    const meta = { ..._meta, ui: next || Object.keys(ui).length > 0 ? { ...ui, visibility: next } : undefined };
    store.edit(withFields(row, { _meta: Object.values(meta).some((each) => each !== undefined) ? meta : undefined }));
  };
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-3">
        <Select
          aria-label="View"
          value={view ? choiceOf(view) : ""}
          onChange={({ target }) => choose(target.value as ViewChoice)}
        >
          <option value="">Text alone</option>
          {Object.entries(VIEW_CHOICES).map(([choice, label]) => (
            <option key={choice} value={choice}>
              {label}
            </option>
          ))}
        </Select>
        <p className="text-muted text-xs">
          {packages.isPending
            ? "Installing React…"
            : view && view.type !== "code" && fields.length === 0
              ? "Run the tool to pick from its fields."
              : "Hosts that show no views still get the text."}
        </p>
      </div>
      {view?.type === "table" && <TableFields owner={name} view={view} fields={fields} onChange={change} />}
      {view?.type === "chart" && <ChartFields view={view} fields={fields} onChange={change} />}
      {view && view.type !== "code" && (
        <div className="flex items-center gap-1.5 whitespace-nowrap text-muted">
          The rows are at
          <FieldInput
            label="The rows are at"
            placeholder="The result's first list"
            value={view.rows}
            fields={[]}
            onChange={(next) => change({ rows: next })}
          />
        </div>
      )}
      {view?.type === "code" && <CodeFields view={view} onChange={change} onOpen={onOpen} />}
      <Field label="Who may call this tool">
        {(id) => (
          <Select
            id={id}
            value={visibility?.length === 1 ? visibility[0] : ""}
            onChange={({ target }) => setVisibility(target.value ? [target.value] : undefined)}
          >
            <option value="">The model and views</option>
            <option value="model">Only the model</option>
            <option value="app">Only views</option>
          </Select>
        )}
      </Field>
    </>
  );
}
