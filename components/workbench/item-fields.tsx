import type { ReactNode } from "react";
import { useDraft } from "@/components/draft/draft-context";
import type { Property } from "@/components/schema/properties";
import { PropertyList } from "@/components/schema/property-list";
import { SchemaEditor } from "@/components/schema/schema-editor";
import { Checkbox, CheckedInput, Field } from "@/components/ui/inputs";
import type { Row } from "@/runtime/definition/rows";
import type { ItemList, ItemOf, PromptArgument } from "@/runtime/definition/types";
import { TextField } from "./text-field";

interface FieldsProps<List extends ItemList> {
  row: Row<List>;
  set(fields: Partial<ItemOf[List]>): void;
}

/** Each hint, with what clients assume when it is absent. */
const HINTS = [
  ["readOnlyHint", "Only reads", false],
  ["destructiveHint", "May delete or overwrite", true],
  ["idempotentHint", "Safe to repeat", false],
  ["openWorldHint", "Reaches outside systems", true],
] as const;

export function ToolFields({ row: { id, body: tool }, set }: FieldsProps<"tools">): ReactNode {
  const readOnly = tool.annotations?.readOnlyHint === true;
  return (
    <>
      <SchemaEditor noun="Input" id={id} schema={tool.inputSchema} onChange={(inputSchema) => set({ inputSchema })} />
      <details>
        <summary className="w-fit font-medium text-muted text-xs">Outputs and hints</summary>
        <div className="mt-2 space-y-2">
          <SchemaEditor
            noun="Output"
            id={id}
            schema={tool.outputSchema}
            onChange={(outputSchema) => set({ outputSchema })}
          />
          <div className="flex flex-wrap gap-x-4">
            {HINTS.filter(([hint]) => !readOnly || /readOnly|openWorld/.test(hint)).map(([hint, label, assumed]) => (
              <Checkbox
                key={hint}
                checked={Boolean(tool.annotations?.[hint] ?? assumed)}
                onChange={({ target }) => set({ annotations: { ...tool.annotations, [hint]: target.checked } })}
              >
                {label}
              </Checkbox>
            ))}
          </div>
        </div>
      </details>
    </>
  );
}

export function ResourceFields({ row: { body: resource }, set }: FieldsProps<"resources">): ReactNode {
  const { resources = [] } = useDraft().definition;
  const field = resource.uriTemplate === undefined ? "uri" : "uriTemplate";
  return (
    <div className="grid grid-cols-[2fr_1fr] gap-3">
      <Field
        label={field === "uri" ? "URI" : "URI template"}
        hint={field === "uriTemplate" && "Each {variable} reaches the handler in args."}
      >
        {(id) => (
          <CheckedInput
            id={id}
            className="font-mono"
            value={resource[field] ?? ""}
            fault={(next) =>
              resources.some((each) => each[field] === next) ? "Another resource has this URI." : undefined
            }
            onChange={(next) => set({ [field]: next })}
          />
        )}
      </Field>
      <TextField
        label="MIME type"
        placeholder="text/plain"
        value={resource.mimeType}
        onChange={(mimeType) => set({ mimeType })}
      />
    </div>
  );
}

export function PromptFields({ row: { body: prompt }, set }: FieldsProps<"prompts">): ReactNode {
  // The list edits `description` inside `schema`, so an argument rides along whole and keeps its other fields.
  const properties = (prompt.arguments ?? []).map((each) => ({
    name: each.name,
    schema: each,
    required: each.required === true,
  }));
  const toArgument = ({ name, schema, required }: Property): PromptArgument => {
    const { type: _, ...rest } = schema as PromptArgument & { type?: string };
    return { ...rest, name, required: required || undefined };
  };
  return (
    <section aria-label="Arguments">
      <h3 className="mb-1 font-medium text-muted text-xs">Arguments</h3>
      <PropertyList
        noun="Argument"
        properties={properties}
        onChange={(next) => set({ arguments: next.map(toArgument) })}
      />
    </section>
  );
}
