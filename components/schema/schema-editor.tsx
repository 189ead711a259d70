import { type ReactNode, useState } from "react";
import { CodeEditor } from "@/components/editor/code-editor";
import { lastResults } from "@/components/playground/run-history";
import { Button } from "@/components/ui/button";
import { Segments } from "@/components/ui/tabs";
import { Place, useLeftovers } from "@/components/ui/unfinished";
import { type Reading, useJsonText } from "@/components/ui/use-json-text";
import { isObject } from "@/runtime/definition/json";
import type { JsonSchema } from "@/runtime/definition/types";
import { inferSchema } from "./infer";
import { readProperties, writeProperties } from "./properties";
import { PropertyList } from "./property-list";
import { SampleDialog } from "./sample-dialog";

interface SchemaEditorProps {
  noun: "Input" | "Output";
  /** Of the item's row. */
  id: string;
  schema: JsonSchema | undefined;
  onChange(schema: JsonSchema | undefined): void;
}

function parseSchema(text: string): Reading<JsonSchema> {
  try {
    const schema: unknown = text.trim() ? JSON.parse(text) : undefined;
    return schema === undefined || isObject(schema) ? { value: schema } : { fault: "A schema is a JSON object." };
  } catch (error) {
    return { fault: (error as Error).message };
  }
}

function SchemaJson({ id, noun, schema, onChange }: SchemaEditorProps): ReactNode {
  const { text, edit, notice } = useJsonText(`${noun} JSON`, schema, parseSchema, onChange);
  return (
    <>
      {notice}
      <div className="mt-1 h-48 overflow-hidden rounded-md border border-edge">
        <CodeEditor label={`${noun} schema`} path={`/schemas/${id}-${noun}.json`} value={text} onChange={edit} />
      </div>
    </>
  );
}

export function SchemaEditor(props: SchemaEditorProps): ReactNode {
  const { noun, schema, onChange } = props;
  const leftovers = useLeftovers();
  const [view, setView] = useState<"Form" | "JSON">(() => (leftovers.has(`${noun} JSON`) ? "JSON" : "Form"));
  const [sampling, setSampling] = useState(() => leftovers.has(`${noun} sample`));
  const lastResult = noun === "Output" ? lastResults.get(props.id) : undefined;
  const edit = (properties: ReturnType<typeof readProperties>): void => {
    leftovers.discard(`${noun} JSON`);
    // An output schema with no fields would still demand an object of every result.
    const isBare =
      properties.length === 0 &&
      Object.keys(schema ?? {}).every((keyword) => ["type", "properties", "required"].includes(keyword));
    onChange(noun === "Output" && isBare ? undefined : writeProperties(schema, properties));
  };
  return (
    <section aria-label={`${noun}s`}>
      {sampling && (
        <SampleDialog
          noun={noun}
          lastResult={lastResult}
          onSample={(value) => onChange(inferSchema(value, schema))}
          onClose={() => {
            leftovers.discard(`${noun} sample`);
            setSampling(false);
          }}
        />
      )}
      <div className="mb-1 flex items-center gap-1">
        <h3 className="flex-1 font-medium text-muted text-xs">{noun}s</h3>
        <Button variant="quiet" className="h-6 text-xs" onClick={() => setSampling(true)}>
          From a sample{noun === "Output" && " or the last result"}
        </Button>
        <Segments label={`${noun} view`} options={["Form", "JSON"]} value={view} onChange={setView} />
      </div>
      {view === "JSON" ? (
        <SchemaJson {...props} />
      ) : schema && schema.type !== undefined && schema.type !== "object" ? (
        <p className="text-muted">This is not an object with fields, so it is edited in the JSON view.</p>
      ) : (
        <Place name={noun}>
          <PropertyList noun={noun} properties={readProperties(schema)} onChange={edit} />
        </Place>
      )}
    </section>
  );
}
