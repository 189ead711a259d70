import type { ReactNode } from "react";
import { useDraft } from "@/components/draft/draft-context";
import { ofRow, useRename } from "@/components/draft/use-rename";
import { useUndoable } from "@/components/draft/use-undoable";
import type { Property } from "@/components/schema/properties";
import { PropertyList, splitChoices } from "@/components/schema/property-list";
import { SchemaEditor } from "@/components/schema/schema-editor";
import { BackgroundTick, TaskFields, TimeLimit } from "@/components/tasks/task-fields";
import { CheckedInput } from "@/components/ui/checked-input";
import { Checkbox, Field, Input } from "@/components/ui/inputs";
import { toolNameFault } from "@/runtime/definition/names";
import type { Row } from "@/runtime/definition/rows";
import type { ItemList, ItemOf, PromptArgument } from "@/runtime/definition/types";
import { CompletionFields } from "./completion-fields";
import { AudienceFields, CacheFields, IconField, More } from "./detail-fields";
import { changeAddress } from "./input-edits";
import { InputsOf } from "./inputs-of";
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

export function ToolFields({ row, set }: FieldsProps<"tools">): ReactNode {
  const { id, body: tool } = row;
  const undoable = useUndoable();
  const readOnly = tool.annotations?.readOnlyHint === true;
  return (
    <>
      <InputsOf row={row}>
        <SchemaEditor noun="Input" id={id} schema={tool.inputSchema} onChange={(inputSchema) => set({ inputSchema })} />
      </InputsOf>
      <div className="flex flex-wrap items-center gap-x-4">
        <Checkbox
          checked={tool.confirm !== undefined}
          onChange={({ target }) =>
            target.checked
              ? set({ confirm: `Run ${tool.name}?` })
              : undoable(`${tool.name} no longer asks first`, () => set({ confirm: undefined }))
          }
        >
          Ask the person first
        </Checkbox>
        {tool.confirm !== undefined && (
          <Input
            className="min-w-48 flex-1"
            aria-label="Question"
            placeholder="Delete ticket {{args.id}}?"
            value={tool.confirm}
            onChange={({ target }) => set({ confirm: target.value })}
          />
        )}
        <BackgroundTick tool={tool} set={set} />
      </div>
      {tool.task && <TaskFields tool={tool} set={set} />}
      <More summary="Outputs, hints and icon">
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
        {!tool.task && <TimeLimit tool={tool} set={set} />}
        <Field label="Former names" hint="Clients that still use one get this tool. They are not listed.">
          {(fieldId) => (
            <CheckedInput
              keepAs="aliases"
              id={fieldId}
              className="font-mono"
              value={tool.aliases?.join(", ") ?? ""}
              fault={(text) => splitChoices(text).map(toolNameFault).find(Boolean)}
              onChange={(text) => set({ aliases: splitChoices(text).length > 0 ? splitChoices(text) : undefined })}
            />
          )}
        </Field>
        <IconField icons={tool.icons} onChange={(icons) => set({ icons })} />
      </More>
    </>
  );
}

export function ResourceFields({ row, set }: FieldsProps<"resources">): ReactNode {
  const resource = row.body;
  const { resources = [] } = useDraft().definition;
  const field = resource.uriTemplate === undefined ? "uri" : "uriTemplate";
  const renaming = useRename(resource[field] ?? "", ofRow(row, changeAddress));
  return (
    <>
      <div className="grid grid-cols-[2fr_1fr] gap-3">
        <Field
          label={field === "uri" ? "URI" : "URI template"}
          hint={field === "uriTemplate" && "Each {variable} reaches the handler in args."}
        >
          {(id) => (
            <CheckedInput
              keepAs="uri"
              id={id}
              className="font-mono"
              {...renaming}
              fault={(next) =>
                resources.some((each) => each[field] === next) ? "Another resource has this URI." : undefined
              }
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
      <More summary={field === "uri" ? "Caching, hints and icon" : "Suggestions, caching, hints and icon"}>
        <CompletionFields row={row} />
        <CacheFields what="it" cache={resource.cache} onChange={(cache) => set({ cache })} />
        <AudienceFields annotations={resource.annotations} onChange={(annotations) => set({ annotations })} />
        <IconField icons={resource.icons} onChange={(icons) => set({ icons })} />
      </More>
    </>
  );
}

export function PromptFields({ row, set }: FieldsProps<"prompts">): ReactNode {
  const prompt = row.body;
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
    <>
      <section aria-label="Arguments">
        <h3 className="mb-1 font-medium text-muted text-xs">Arguments</h3>
        <InputsOf row={row}>
          <PropertyList
            noun="Argument"
            properties={properties}
            onChange={(next) => set({ arguments: next.map(toArgument) })}
          />
        </InputsOf>
      </section>
      <More summary="Suggestions and icon">
        <CompletionFields row={row} />
        <IconField icons={prompt.icons} onChange={(icons) => set({ icons })} />
      </More>
    </>
  );
}
