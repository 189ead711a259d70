import type { ReactNode } from "react";
import { useDraft, useServer } from "@/components/draft/draft-context";
import type { ItemRow } from "@/components/draft/edits";
import { withFields } from "@/components/items/item-edits";
import { KINDS, readProperties, writeProperties } from "@/components/schema/properties";
import { Field, Input, Select, Textarea } from "@/components/ui/inputs";
import { Link } from "@/components/ui/link";
import { type Tab, Tabs } from "@/components/ui/tabs";
import { Place, useLeftovers } from "@/components/ui/unfinished";
import { argumentSchema, propertiesOf } from "@/runtime/definition/arguments";
import { ARRAY_STYLES, type HttpHandler } from "@/runtime/definition/types";
import { referencesIn } from "@/runtime/references/in-parts";
import { JsonInput } from "./json-input";
import { PairList } from "./pair-list";
import { PlaceholderOffers } from "./placeholder-offers";
import { TemplateInput } from "./template-input";

interface HttpFormProps {
  row: ItemRow;
  handler: HttpHandler;
  set(fields: Partial<HttpHandler>): void;
}

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"];
const LIST_EXAMPLES = { repeat: "a=1&a=2", indexed: "a[0]=1&a[1]=2", comma: "a=1,2", space: "a=1 2", pipe: "a=1|2" };

function ListStyle({ handler: { arrays }, set }: HttpFormProps): ReactNode {
  return (
    <Field label="Lists are sent as">
      {(id) => (
        <Select
          id={id}
          value={typeof arrays === "object" ? "each" : (arrays ?? "")}
          onChange={({ target }) => set({ arrays: ARRAY_STYLES.find((style) => style === target.value) })}
        >
          <option value="">The default</option>
          {typeof arrays === "object" && <option value="each">Set for each key</option>}
          {ARRAY_STYLES.map((style) => (
            <option key={style} value={style}>
              {LIST_EXAMPLES[style]}
            </option>
          ))}
        </Select>
      )}
    </Field>
  );
}

function Body({ handler: { body, bodyType = "json" }, set }: HttpFormProps): ReactNode {
  return (
    <>
      <Select
        aria-label="Body type"
        value={bodyType}
        onChange={({ target }) => set({ bodyType: target.value as HttpHandler["bodyType"] })}
      >
        <option value="json">JSON</option>
        <option value="form">Form</option>
        <option value="multipart">Multipart form</option>
        <option value="text">Text</option>
      </Select>
      {bodyType === "text" && typeof (body ?? "") === "string" ? (
        <Textarea
          aria-label="Body"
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
        A text that is exactly one placeholder keeps the value's type, and is left out when the value is absent.
      </p>
    </>
  );
}

function Answer({ handler, set }: HttpFormProps): ReactNode {
  const expression = (key: "select" | "errorWhen", label: string, placeholder: string, hint: string): ReactNode => (
    <Field label={label} hint={hint}>
      {(id) => (
        <Input
          id={id}
          className="font-mono"
          placeholder={placeholder}
          value={handler[key] ?? ""}
          onChange={({ target }) => set({ [key]: target.value || undefined })}
        />
      )}
    </Field>
  );
  return (
    <>
      {expression(
        "select",
        "Keep only",
        "items[].{id: id, title: title}",
        "JMESPath. After a run, Requests shows the answer before and after.",
      )}
      {expression(
        "errorWhen",
        "It is an error when",
        "ok == `false`",
        "JMESPath, for an API that reports errors with status 200.",
      )}
    </>
  );
}

export function HttpForm(props: HttpFormProps): ReactNode {
  const { row, handler, set } = props;
  const { name, store } = useServer();
  const { apis = {} } = useDraft().definition;
  const inputs = Object.keys(propertiesOf(argumentSchema(row.body)));
  const addInput = (input: string): void => {
    const schema = row.kind === "tools" ? row.body.inputSchema : undefined;
    const added = { name: input, schema: KINDS.text, required: handler.url.includes(`args.${input}`) };
    store.edit(withFields(row, { inputSchema: writeProperties(schema, [...readProperties(schema), added]) }));
  };
  const leftovers = useLeftovers();
  const tab = (label: string, content: ReactNode, pairs: object = {}): Tab => ({
    label,
    count: Object.keys(pairs).length,
    opensFirst: leftovers.has(label),
    content: (
      <Place name={label}>
        <div className="space-y-2 pt-3">{content}</div>
      </Place>
    ),
  });
  const { api, method, url, query, headers } = handler;
  return (
    <div className="h-full space-y-2 overflow-y-auto px-4 py-3">
      <div className="flex gap-1.5">
        <Select
          aria-label="Method"
          className="shrink-0"
          value={method}
          onChange={({ target }) => set({ method: target.value })}
        >
          {[...new Set([...METHODS, method])].map((each) => (
            <option key={each}>{each}</option>
          ))}
        </Select>
        {(api !== undefined || Object.keys(apis).length > 0) && (
          <Select
            aria-label="API"
            className="max-w-32 shrink-0"
            value={api ?? ""}
            onChange={({ target }) => set({ api: target.value || undefined })}
          >
            <option value="">No API</option>
            {[...new Set([...Object.keys(apis), ...(api ? [api] : [])])].map((each) => (
              <option key={each}>{each}</option>
            ))}
          </Select>
        )}
        <TemplateInput
          label="URL"
          placeholder={`${api ? "" : "https://api.example.com"}/tickets/{{args.id}}`}
          inputs={inputs}
          value={url}
          onChange={(next) => set({ url: next })}
        />
      </div>
      <PlaceholderOffers
        references={referencesIn(row)}
        inputs={inputs}
        onAddInput={row.kind === "tools" ? addInput : undefined}
      />
      <Tabs
        label="Request"
        aside={
          <Link href={`/servers/${name}/settings`} className="text-accent text-xs hover:underline">
            Base URL and sign-in
          </Link>
        }
        tabs={[
          tab(
            "Query",
            <>
              <PairList noun="Query" pairs={query} inputs={inputs} onChange={(next) => set({ query: next })} />
              {query && <ListStyle {...props} />}
            </>,
            query,
          ),
          tab(
            "Headers",
            <PairList noun="Header" pairs={headers} inputs={inputs} onChange={(next) => set({ headers: next })} />,
            headers,
          ),
          tab("Body", <Body {...props} />),
          tab("Answer", <Answer {...props} />),
        ]}
      />
    </div>
  );
}
