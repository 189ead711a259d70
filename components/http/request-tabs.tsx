import type { ReactNode } from "react";
import { Checkbox, Field, Input, Select, Textarea } from "@/components/ui/inputs";
import { shapeIssues, styles as stylesShape } from "@/runtime/definition/field-shapes";
import { isObject } from "@/runtime/definition/json";
import type { HttpHandler } from "@/runtime/definition/types";
import { JsonInput } from "./json-input";
import { PairList } from "./pair-list";

export interface TabProps {
  handler: HttpHandler;
  /** The names of the item's arguments. */
  inputs: string[];
  set(fields: Partial<HttpHandler>): void;
}

type Place = "path" | "query" | "headers" | "cookies";

const BODY_TYPES = {
  json: "JSON",
  form: "Form",
  multipart: "Multipart form",
  text: "Text",
  ndjson: "JSON lines",
  file: "A file",
};
const NOUNS = { path: "Path", query: "Query", headers: "Header", cookies: "Cookie" } as const;

/** A key that is renamed takes along its style, and its part in paging. */
export function Pairs({ place, handler, inputs, set }: TabProps & { place: Place }): ReactNode {
  const { styles, arrays, paging } = handler;
  const change = (pairs: HttpHandler["query"]): void => {
    const [before, after] = [Object.keys(handler[place] ?? {}), Object.keys(pairs ?? {})];
    const renamed = (key: string): string => (before.length === after.length && after[before.indexOf(key)]) || key;
    const rekeyed = <T,>(byKey: Record<string, T>): Record<string, T> =>
      Object.fromEntries(Object.entries(byKey).map(([key, value]) => [renamed(key), value]));
    const own = styles?.[place];
    set({
      [place]: pairs,
      ...(own && { styles: { ...styles, [place]: rekeyed(own) } }),
      ...(place === "query" && typeof arrays === "object" && { arrays: rekeyed(arrays) }),
      ...(place === "query" && paging?.query !== undefined && { paging: { ...paging, query: renamed(paging.query) } }),
    });
  };
  return <PairList noun={NOUNS[place]} pairs={handler[place]} inputs={inputs} onChange={change} />;
}

export function Body({ handler: { body, bodyType = "json", optionalBody }, set }: TabProps): ReactNode {
  const isText = (bodyType === "text" || bodyType === "file") && typeof (body ?? "") === "string";
  return (
    <>
      <div className="flex flex-wrap gap-x-3">
        <Select
          aria-label="Body type"
          value={bodyType}
          onChange={({ target }) => set({ bodyType: target.value as HttpHandler["bodyType"] })}
        >
          {Object.entries(BODY_TYPES).map(([type, label]) => (
            <option key={type} value={type}>
              {label}
            </option>
          ))}
        </Select>
        {(optionalBody || isObject(body)) && (
          <Checkbox
            checked={optionalBody !== undefined}
            onChange={({ target }) => set({ optionalBody: target.checked ? {} : undefined })}
          >
            Send none if all its fields are absent
          </Checkbox>
        )}
      </div>
      {isText ? (
        <Textarea
          aria-label="Body"
          placeholder={bodyType === "file" ? "{{args.file}}" : undefined}
          className="font-mono"
          value={(body ?? "") as string}
          onChange={({ target }) => set({ body: target.value || undefined })}
        />
      ) : (
        <JsonInput
          label="Body"
          placeholder='{ "title": "{{args.title}}" }'
          keepAs="body"
          value={body}
          onChange={(next) => set({ body: next })}
        />
      )}
      <p className="text-muted text-xs">
        {bodyType === "file"
          ? "Name an input of the type file. Its bytes are the whole body."
          : "A text that is exactly one placeholder keeps the value's type, and is left out when the value is absent."}
        {bodyType === "multipart" && " An input of the type file becomes a file part."}
      </p>
    </>
  );
}

interface ExpressionProps {
  label: string;
  placeholder: string;
  hint?: string;
  value: string | undefined;
  onChange(value: string | undefined): void;
}

export function Expression({ label, hint, value = "", onChange, ...rest }: ExpressionProps): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(id) => (
        <Input
          id={id}
          className="font-mono"
          {...rest}
          value={value}
          onChange={({ target }) => onChange(target.value || undefined)}
        />
      )}
    </Field>
  );
}

export function KeepOnly(props: Pick<ExpressionProps, "value" | "onChange">): ReactNode {
  const hint = "JMESPath. After a run, Choose fields in the playground writes it for you.";
  return <Expression label="Keep only" placeholder="items[].{id: id, title: title}" hint={hint} {...props} />;
}

export function Answer({ handler, set }: TabProps): ReactNode {
  return (
    <>
      <KeepOnly value={handler.select} onChange={(select) => set({ select })} />
      <Expression
        label="It is an error when"
        placeholder="ok == `false`"
        hint="JMESPath, for an API that reports errors with status 200."
        value={handler.errorWhen}
        onChange={(errorWhen) => set({ errorWhen })}
      />
      <Checkbox
        checked={handler.exactNumbers === true}
        onChange={({ target }) => set({ exactNumbers: target.checked || undefined })}
      >
        Give a decimal that would be rounded as text, with every digit
      </Checkbox>
    </>
  );
}

/** What few requests need, and an import may have set. */
export function Encoding(props: TabProps): ReactNode {
  const { handler, set } = props;
  const change = (styles: unknown): void => set({ styles: styles as HttpHandler["styles"] });
  return (
    <>
      <Pairs place="cookies" {...props} />
      {handler.path && <Pairs place="path" {...props} />}
      <h4 className="font-medium text-muted text-xs">Styles</h4>
      <JsonInput
        label="Styles"
        placeholder='{ "query": { "filter": "application/json" } }'
        keepAs="styles"
        fault={(value) => shapeIssues(stylesShape, value)[0]?.message}
        value={handler.styles}
        onChange={change}
      />
      <p className="text-muted text-xs">
        How a value is written, by its place and key: one of OpenAPI's styles, or a media type.
      </p>
    </>
  );
}
