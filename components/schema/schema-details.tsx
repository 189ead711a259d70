import type { ReactNode } from "react";
import { parseExactJson } from "@/components/playground/fields";
import { CheckedInput } from "@/components/ui/checked-input";
import { Checkbox, Field, Select } from "@/components/ui/inputs";
import type { JsonObject } from "@/runtime/definition/json";
import { schemaFault } from "@/runtime/definition/schema-check";
import { isNullable, type Kind, kindOf, otherKeywords, withNullable } from "./properties";

interface DetailProps {
  schema: JsonObject;
  onChange(schema: JsonObject): void;
}

const FORMATS = ["date-time", "date", "time", "duration", "email", "uri", "uuid", "hostname", "ipv4", "ipv6"];

const BOUNDS: Partial<Record<Kind, [keyword: string, label: string][]>> = {
  text: [
    ["minLength", "Shortest"],
    ["maxLength", "Longest"],
  ],
  number: [
    ["minimum", "Minimum"],
    ["maximum", "Maximum"],
  ],
  integer: [
    ["minimum", "Minimum"],
    ["maximum", "Maximum"],
  ],
  list: [
    ["minItems", "Fewest entries"],
    ["maxItems", "Most entries"],
  ],
};

interface KeywordProps extends DetailProps {
  keyword: string;
  label: string;
  wide?: boolean;
  /** The keyword's value is this text, and not JSON. */
  isText?: boolean;
  /** Throws what is wrong with a value. */
  check(value: unknown): void;
}

function Keyword({ schema, onChange, keyword, label, wide, isText, check }: KeywordProps): ReactNode {
  const read = (text: string): unknown => (text === "" ? undefined : isText ? text : parseExactJson(text));
  const fault = (text: string): string | undefined => {
    try {
      if (text !== "") check(read(text));
      return undefined;
    } catch (error) {
      return error instanceof SyntaxError && !isText
        ? keyword === "default"
          ? "Write it as JSON."
          : "Enter a number."
        : (error as Error).message;
    }
  };
  const value = schema[keyword];
  return (
    <Field label={label} className={wide ? "min-w-32 flex-1" : "w-24"}>
      {(id) => (
        <CheckedInput
          keepAs={keyword}
          id={id}
          className="font-mono"
          value={isText && typeof value === "string" ? value : (JSON.stringify(value) ?? "")}
          fault={fault}
          onChange={(text) => onChange({ ...schema, [keyword]: read(text) })}
        />
      )}
    </Field>
  );
}

function refuse(message: string | false | undefined): void {
  if (message) throw new Error(message);
}

/** The keywords that most fields do without. */
export function SchemaDetails(props: DetailProps): ReactNode {
  const { schema, onChange } = props;
  const kind = kindOf(schema);
  const others = otherKeywords(schema);
  const checkBound = (value: unknown): void =>
    refuse(
      kind === "number" || kind === "integer"
        ? typeof value !== "number" && "Enter a number."
        : !(Number.isInteger(value) && Number(value) >= 0) && "Enter a whole number.",
    );
  return (
    <div className="space-y-1">
      {kind && (
        <div className="flex flex-wrap items-start gap-x-2 gap-y-1">
          <Keyword
            {...props}
            keyword="default"
            label="Default"
            wide
            isText={kind === "text" || kind === "choice"}
            check={(value) =>
              refuse(schemaFault({ type: schema.type, ...(schema.enum !== undefined && { enum: schema.enum }) }, value))
            }
          />
          {BOUNDS[kind]?.map(([keyword, label]) => (
            <Keyword key={keyword} {...props} keyword={keyword} label={label} check={checkBound} />
          ))}
          {kind === "text" && (
            <>
              <Field label="Format">
                {(id) => (
                  <Select
                    id={id}
                    value={String(schema.format ?? "")}
                    onChange={({ target }) => onChange({ ...schema, format: target.value || undefined })}
                  >
                    <option value="">any text</option>
                    {[...new Set([...FORMATS, String(schema.format ?? FORMATS[0])])].map((format) => (
                      <option key={format}>{format}</option>
                    ))}
                  </Select>
                )}
              </Field>
              <Keyword
                {...props}
                keyword="pattern"
                label="Pattern"
                wide
                isText
                check={(value) => void new RegExp(value as string, "u")}
              />
            </>
          )}
          <Checkbox
            className="mt-5"
            checked={isNullable(schema)}
            onChange={({ target }) => onChange(withNullable(schema, target.checked))}
          >
            May be null
          </Checkbox>
        </div>
      )}
      {others.length > 0 && (
        <p className="text-muted text-xs">
          Kept, and edited in the JSON view: <span className="font-mono">{others.join(", ")}</span>
        </p>
      )}
    </div>
  );
}
