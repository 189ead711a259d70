import { type ReactNode, useState } from "react";
import { CodeEditor } from "@/components/editor/code-editor";
import { FieldError } from "@/components/ui/inputs";
import { Segments } from "@/components/ui/tabs";
import { isObject } from "@/runtime/definition/json";
import type { JsonSchema } from "@/runtime/definition/types";
import { readProperties, writeProperties } from "./properties";
import { PropertyList } from "./property-list";

interface SchemaEditorProps {
  noun: "Input" | "Output";
  /** Of the item's row. */
  id: string;
  schema: JsonSchema | undefined;
  onChange(schema: JsonSchema | undefined): void;
}

const storageKey = ({ id, noun }: SchemaEditorProps): string => `mortise:schema-text:${id}:${noun}`;

function parseSchema(text: string): { schema?: JsonSchema; fault?: string } {
  try {
    const schema: unknown = text.trim() ? JSON.parse(text) : undefined;
    return schema === undefined || isObject(schema) ? { schema } : { fault: "A schema is a JSON object." };
  } catch (error) {
    return { fault: (error as Error).message };
  }
}

/** Text that is not yet JSON cannot be saved in a definition, so it waits in the browser. */
function SchemaJson(props: SchemaEditorProps): ReactNode {
  const { id, noun, schema, onChange } = props;
  const [typed, setTyped] = useState(() => localStorage.getItem(storageKey(props)));
  const parsed = typed === null ? undefined : parseSchema(typed);
  const inStep = parsed && (parsed.fault || JSON.stringify(parsed.schema) === JSON.stringify(schema));
  const edit = (text: string): void => {
    const next = parseSchema(text);
    setTyped(text);
    if (next.fault) return localStorage.setItem(storageKey(props), text);
    localStorage.removeItem(storageKey(props));
    onChange(next.schema);
  };
  return (
    <>
      <FieldError>{parsed?.fault && `Not saved until it is valid: ${parsed.fault}`}</FieldError>
      <div className="mt-1 h-48 overflow-hidden rounded-md border border-edge">
        <CodeEditor
          label={`${noun} schema`}
          path={`/schemas/${id}-${noun}.json`}
          value={inStep ? (typed as string) : (JSON.stringify(schema, null, 2) ?? "")}
          onChange={edit}
        />
      </div>
    </>
  );
}

export function SchemaEditor(props: SchemaEditorProps): ReactNode {
  const { noun, schema, onChange } = props;
  const [view, setView] = useState<"Form" | "JSON">(() => (localStorage.getItem(storageKey(props)) ? "JSON" : "Form"));
  const edit = (properties: ReturnType<typeof readProperties>): void => {
    localStorage.removeItem(storageKey(props));
    // An output schema with no fields would still demand an object of every result.
    onChange(noun === "Output" && properties.length === 0 ? undefined : writeProperties(schema, properties));
  };
  return (
    <section aria-label={`${noun}s`}>
      <div className="mb-1 flex items-center justify-between">
        <h3 className="font-medium text-muted text-xs">{noun}s</h3>
        <Segments label={`${noun} view`} options={["Form", "JSON"]} value={view} onChange={setView} />
      </div>
      {view === "JSON" ? (
        <SchemaJson {...props} />
      ) : (
        <PropertyList noun={noun} properties={readProperties(schema)} onChange={edit} />
      )}
    </section>
  );
}
