import { Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useProblems } from "@/components/api/server-data";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { type Edit, editsBetween } from "@/components/draft/edits";
import { useRename } from "@/components/draft/use-rename";
import { useUndoable } from "@/components/draft/use-undoable";
import { stillUsedBy } from "@/components/items/dependents";
import { Button, RemoveButton } from "@/components/ui/button";
import { CheckedInput } from "@/components/ui/checked-input";
import { Field, FieldError, Select } from "@/components/ui/inputs";
import { List, Section } from "@/components/ui/layout";
import { Place } from "@/components/ui/unfinished";
import { isSameJson, own, pointer } from "@/runtime/definition/json";
import { freeName, labelFault } from "@/runtime/definition/names";
import { joinParts, type Row } from "@/runtime/definition/rows";
import type { Api, Auth } from "@/runtime/definition/types";
import { referencesIn } from "@/runtime/references/in-parts";
import { followRename } from "@/runtime/references/rewrite";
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
  const values = auth as unknown as Record<string, string | undefined>;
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
      {auth.type === "clientCredentials" && (
        <div className="col-span-2">
          <PairList noun="Token field" pairs={auth.fields} onChange={(fields) => onChange({ ...auth, fields })} />
        </div>
      )}
      {secret && !secret.includes("{{") && (
        <p className="col-span-2 text-warn text-xs">
          Text here goes into versions and exports. Use a secret instead, such as {"{{env.API_TOKEN}}"}.
        </p>
      )}
    </div>
  );
}

function renameApi(rows: Row[], from: string, to: string): Edit[] {
  const { apis = {} } = joinParts(rows);
  if (!own(apis, from) || own(apis, to)) return [];
  const renamed = Object.fromEntries(Object.entries(apis).map(([name, api]) => [name === from ? to : name, api]));
  const followed = followRename(rows, { kind: "api", name: from }, to);
  return editsBetween(
    rows,
    followed.map((row) => (row.kind === "head" ? { ...row, body: { ...row.body, apis: renamed } } : row)),
  );
}

function ApiRow({ name, api }: { name: string; api: Api }): ReactNode {
  const { store } = useServer();
  const { rows, definition } = useDraft();
  const problems = useProblems().filter(
    ({ path, severity }) => severity === "error" && path.startsWith(`${pointer("apis", name)}/`),
  );
  const undoable = useUndoable();
  const apis = Object.entries(definition.apis ?? {});
  const set = (fields: Partial<Api>): void =>
    store.editHead({ apis: { ...definition.apis, [name]: { ...api, ...fields } } });
  const renaming = useRename(name, renameApi);
  const changeSignIn = (type: string): void => {
    const change = (): void => set({ auth: type ? SIGN_INS[type as Auth["type"]].start : undefined });
    if (api.auth && !isSameJson(api.auth, SIGN_INS[api.auth.type].start))
      undoable(`Replaced the sign-in of ${name}`, change);
    else change();
  };
  const remove = (): void =>
    undoable(`Deleted ${name}${stillUsedBy(rows, { kind: "api", name })}`, () =>
      store.editHead({ apis: Object.fromEntries(apis.filter(([other]) => other !== name)) }),
    );
  return (
    <li className="space-y-3 p-4">
      <div className="grid grid-cols-[1fr_auto] items-start gap-3 sm:grid-cols-[8rem_1fr_12rem_auto]">
        <Field label="API name">
          {(id) => (
            <CheckedInput
              keepAs="name"
              id={id}
              className="font-mono"
              {...renaming}
              fault={(next) =>
                apis.some(([other]) => other === next)
                  ? "This name is taken."
                  : (labelFault(next) ?? (/^\d+$/.test(next) ? "Use a letter too." : undefined))
              }
            />
          )}
        </Field>
        <Field label="Base URL" className="max-sm:order-1 max-sm:col-span-2">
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
        <Field label="Sign-in" className="max-sm:order-1 max-sm:col-span-2">
          {(id) => (
            <Select
              id={id}
              className="w-full"
              value={api.auth?.type ?? ""}
              onChange={({ target }) => changeSignIn(target.value)}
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
        <RemoveButton icon={Trash2} label={`Delete ${name}`} className="mt-5.5" onRemove={remove} />
      </div>
      {api.auth && <SignInFields auth={api.auth} onChange={(auth) => set({ auth })} />}
      <PairList noun="Header" pairs={api.headers} onChange={(headers) => set({ headers })} />
      <PlaceholderOffers references={referencesIn({ kind: "head", body: { ...definition, apis: { [name]: api } } })} />
      <FieldError>{problems[0]?.message}</FieldError>
    </li>
  );
}

export function ApisSection(): ReactNode {
  const { store } = useServer();
  const { apis = {} } = useDraft().definition;
  return (
    <Section title="APIs" lead="A base URL, headers and a sign-in that HTTP and MCP handlers share.">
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
