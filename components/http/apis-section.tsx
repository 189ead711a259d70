import { Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useProblems } from "@/components/api/server-data";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { Button, IconButton } from "@/components/ui/button";
import { CheckedInput } from "@/components/ui/checked-input";
import { Field, FieldError, Select } from "@/components/ui/inputs";
import { List, Section } from "@/components/ui/layout";
import { Place } from "@/components/ui/unfinished";
import { isItemRow, withFields } from "@/components/workbench/item-edits";
import { useUndoableEdit } from "@/components/workbench/use-undoable-edit";
import { pointer } from "@/runtime/definition/json";
import { freeName, labelFault } from "@/runtime/definition/names";
import type { Row } from "@/runtime/definition/rows";
import type { Api, Auth } from "@/runtime/definition/types";
import { PairList } from "./pair-list";
import { PlaceholderOffers } from "./placeholder-offers";
import { TemplateInput } from "./template-input";

/** Each way of signing in, with the fields that it starts with. Credentials start as placeholders, to keep them out of the definition. */
const SIGN_INS: Record<Auth["type"], { label: string; start: Auth; fields: Record<string, string> }> = {
  bearer: { label: "Bearer token", start: { type: "bearer", token: "{{env.API_TOKEN}}" }, fields: { token: "Token" } },
  basic: {
    label: "User and password",
    start: { type: "basic", username: "{{env.API_USER}}", password: "{{env.API_PASSWORD}}" },
    fields: { username: "User", password: "Password" },
  },
  apiKey: {
    label: "API key",
    start: { type: "apiKey", name: "X-API-Key", value: "{{env.API_KEY}}" },
    fields: { name: "Key name", value: "Key" },
  },
  clientCredentials: {
    label: "OAuth client credentials",
    start: {
      type: "clientCredentials",
      tokenUrl: "",
      clientId: "{{env.CLIENT_ID}}",
      clientSecret: "{{env.CLIENT_SECRET}}",
    },
    fields: { tokenUrl: "Token URL", scope: "Scope", clientId: "Client id", clientSecret: "Client secret" },
  },
};

function SignInFields({ auth, onChange }: { auth: Auth; onChange(auth: Auth): void }): ReactNode {
  const values = auth as Record<string, string | undefined>;
  const [key, other] =
    auth.type === "apiKey" ? ["in", "query"] : auth.type === "clientCredentials" ? ["credentialsIn", "body"] : [];
  const secret = values.token ?? values.password ?? values.value ?? values.clientSecret;
  return (
    <div className="grid grid-cols-2 gap-3">
      {Object.entries(SIGN_INS[auth.type].fields).map(([field, label]) => (
        <Field key={field} label={label}>
          {(id) => (
            <TemplateInput
              id={id}
              label={label}
              value={values[field] ?? ""}
              onChange={(text) => onChange({ ...auth, [field]: text })}
            />
          )}
        </Field>
      ))}
      {key && (
        <Select
          aria-label="Sent in"
          value={values[key] ?? "header"}
          onChange={({ target }) => onChange({ ...auth, [key]: target.value })}
        >
          <option value="header">Sent in a header</option>
          <option value={other}>Sent in the {other}</option>
        </Select>
      )}
      {secret && !secret.includes("{{") && (
        <p className="col-span-2 text-warn text-xs">
          Text here goes into versions and exports. Use a secret instead, such as {"{{env.API_TOKEN}}"}.
        </p>
      )}
    </div>
  );
}

function ApiRow({ name, api }: { name: string; api: Api }): ReactNode {
  const { store } = useServer();
  const { rows, definition } = useDraft();
  const problems = useProblems().filter(
    ({ path, severity }) => severity === "error" && path.startsWith(`${pointer("apis", name)}/`),
  );
  const undoable = useUndoableEdit();
  const apis = Object.entries(definition.apis ?? {});
  const head = rows.find(({ kind }) => kind === "head") as Row<"head">;
  const headWith = (entries: typeof apis): Row<"head"> => ({
    ...head,
    body: { ...head.body, apis: Object.fromEntries(entries) },
  });
  const put = (newName: string, next: Api): Row<"head"> =>
    headWith(apis.map((entry) => (entry[0] === name ? [newName, next] : entry)));
  const set = (fields: Partial<Api>): void => store.edit(put(name, { ...api, ...fields }));
  const rename = (next: string): void => {
    const users = rows
      .filter(isItemRow)
      .filter(({ body: { handler } }) => handler.type === "http" && handler.api === name);
    store.edit(put(next, api), ...users.map((row) => withFields(row, { handler: { ...row.body.handler, api: next } })));
  };
  return (
    <li className="space-y-3 p-4">
      <div className="grid grid-cols-[8rem_1fr_12rem_auto] items-start gap-3">
        <Field label="API name">
          {(id) => (
            <CheckedInput
              keepAs="name"
              id={id}
              className="font-mono"
              value={name}
              fault={(next) =>
                apis.some(([other]) => other === next)
                  ? "This name is taken."
                  : (labelFault(next) ?? (/^\d+$/.test(next) ? "Use a letter too." : undefined))
              }
              onChange={rename}
            />
          )}
        </Field>
        <Field label="Base URL">
          {(id) => (
            <TemplateInput
              id={id}
              label="Base URL"
              placeholder="https://api.example.com/v1"
              value={api.baseUrl}
              onChange={(baseUrl) => set({ baseUrl })}
            />
          )}
        </Field>
        <Field label="Sign-in">
          {(id) => (
            <Select
              id={id}
              className="w-full"
              value={api.auth?.type ?? ""}
              onChange={({ target }) =>
                set({ auth: target.value ? SIGN_INS[target.value as Auth["type"]].start : undefined })
              }
            >
              <option value="">None</option>
              {Object.entries(SIGN_INS).map(([type, { label }]) => (
                <option key={type} value={type}>
                  {label}
                </option>
              ))}
            </Select>
          )}
        </Field>
        <IconButton
          icon={Trash2}
          label={`Delete ${name}`}
          className="mt-5.5"
          onClick={() => undoable(`Deleted ${name}`, [headWith(apis.filter(([other]) => other !== name))])}
        />
      </div>
      {api.auth && <SignInFields auth={api.auth} onChange={(auth) => set({ auth })} />}
      <PairList noun="Header" pairs={api.headers} onChange={(headers) => set({ headers })} />
      <PlaceholderOffers templates={api} />
      <FieldError>{problems[0]?.message}</FieldError>
    </li>
  );
}

export function ApisSection(): ReactNode {
  const { store } = useServer();
  const { apis = {} } = useDraft().definition;
  return (
    <Section title="APIs" lead="A base URL, headers and a sign-in that HTTP handlers share.">
      <List>
        {Object.entries(apis).map(([name, api], index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a name changes as it is typed
          <Place key={index} name={`api ${index}`}>
            <ApiRow name={name} api={api} />
          </Place>
        ))}
      </List>
      <Button
        icon={Plus}
        onClick={() => store.editHead({ apis: { ...apis, [freeName("api", Object.keys(apis))]: { baseUrl: "" } } })}
      >
        Add API
      </Button>
    </Section>
  );
}
