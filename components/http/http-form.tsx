import type { ReactNode } from "react";
import { useDraft, useServer } from "@/components/draft/draft-context";
import type { ItemRow } from "@/components/draft/edits";
import { withFields } from "@/components/items/item-edits";
import { KINDS, readProperties, writeProperties } from "@/components/schema/properties";
import { Field, Select } from "@/components/ui/inputs";
import { Link } from "@/components/ui/link";
import { type Tab, Tabs } from "@/components/ui/tabs";
import { Place, useLeftovers } from "@/components/ui/unfinished";
import { argumentSchema, propertiesOf } from "@/runtime/definition/arguments";
import { ARRAY_STYLES, type HttpHandler } from "@/runtime/definition/types";
import { referencesIn } from "@/runtime/references/in-parts";
import { FileOffers } from "./file-offers";
import { PagingFields } from "./paging-fields";
import { PlaceholderOffers } from "./placeholder-offers";
import { Answer, Body, Encoding, Pairs } from "./request-tabs";
import { TemplateInput } from "./template-input";
import { WaitFields } from "./wait-fields";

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

export function HttpForm(props: HttpFormProps): ReactNode {
  const { row, handler, set } = props;
  const { name, store } = useServer();
  const { apis = {} } = useDraft().definition;
  const inputs = Object.keys(propertiesOf(argumentSchema(row.body)));
  const addInput = (input: string): void => {
    const schema = row.kind === "tools" ? row.body.inputSchema : undefined;
    const isFile = handler.bodyType === "file" && handler.body === `{{args.${input}}}`;
    const added = {
      name: input,
      schema: isFile ? KINDS.file : KINDS.text,
      required: isFile || handler.url.includes(`args.${input}`),
    };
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
  const { api, method, url, query, headers, paging, waitUntil } = handler;
  const shared = { handler, inputs, set };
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
      <FileOffers schema={argumentSchema(row.body)} references={referencesIn(row)} handler={handler} set={set} />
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
              <Pairs place="query" {...shared} />
              {query && <ListStyle {...props} />}
            </>,
            query,
          ),
          tab("Headers", <Pairs place="headers" {...shared} />, headers),
          tab("Body", <Body {...shared} />),
          tab("Answer", <Answer {...shared} />),
          ...(row.kind === "tools" || paging
            ? [tab("Paging", <PagingFields {...shared} />, paging && { paging })]
            : []),
          ...(row.kind === "tools" || waitUntil
            ? [tab("Wait", <WaitFields row={row} {...shared} />, waitUntil && { waitUntil })]
            : []),
          tab("More", <Encoding {...shared} />, { ...handler.cookies, ...handler.path }),
        ]}
      />
    </div>
  );
}
