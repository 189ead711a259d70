import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { useDraftRequest, useServerData } from "@/components/api/server-data";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { mcpApisOf } from "@/components/mcp/mcp-edits";
import { Button } from "@/components/ui/button";
import { Copyable } from "@/components/ui/copy";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Checkbox, Field, Input, Select } from "@/components/ui/inputs";
import { Notice } from "@/components/ui/states";
import { Segments } from "@/components/ui/tabs";
import { asBearer, hostOf, originOf } from "@/runtime/definition/locks";
import { freeName } from "@/runtime/definition/names";
import { type EnvVariable, givenOAuth, type Lock, type Personal } from "@/runtime/definition/types";
import { faultOf, formFor, LEVELS, lockOf, type ProtectionForm, personalOf } from "./protection-form";
import { suggestedLock } from "./suggested-lock";
import { tidied, ValueBox } from "./value-form";

const LEADS: Record<ProtectionForm["level"], string> = {
  "Open to code":
    "Everyone shares one value. Handlers and their npm packages can read it, and so can whoever edits them.",
  Locked:
    "Everyone shares one value, which no code can read. Handlers get a stand-in, and the studio puts the value in. It works for HTTP handlers, ctx.http and fetch. It does not work for a database's URL, a signature, or a library that opens its own socket, as axios does.",
  Personal:
    "Each person gives their own, and tools act as them. It is locked too. Keys and anonymous callers have none.",
};

/** The entry of `allowedHosts` for a lock's host. */
const allowedHostFor = (host: string): string => new URL(originOf(host) as string).host;

export function ProtectionDialog({ variable, onClose }: { variable: EnvVariable; onClose(): void }): ReactNode {
  const [{ name: server, store }, { definition }, request] = [useServer(), useDraft(), useDraftRequest()];
  const [{ name, personal }, values] = [variable, useServerData("env").data?.env ?? []];
  const redirectUrl = useServerData("connections").data?.redirectUrl;
  const stored = values.find((each) => each.name === name && !each.side);
  const [form, setForm] = useState(() => formFor(personal, stored?.lock, suggestedLock(definition, name, values)));
  const set = (fields: Partial<ProtectionForm>): void => setForm({ ...form, ...fields });
  const { level } = form;
  const given = givenOAuth(personal);
  const needsValue = level === "Locked" || (level === "Open to code" && stored?.lock !== undefined);
  const put = (to: string, value: string, lock: Lock | null): Promise<void> =>
    request(() => api("PUT", `/servers/${server}/env/${to}`, { value: tidied(value), lock }));
  const declare = (next: Personal | undefined, added: EnvVariable[], hosts: string[]): void => {
    const { env = [], allowedHosts = [], apis } = store.getState().definition;
    const signedIn = Object.entries(apis ?? {}).map(([key, api]) => [
      key,
      { ...api, auth: asBearer(api.auth, name) ?? api.auth },
    ]);
    const fields =
      level === "Open to code" ? { personal: undefined } : { personal: next, secret: true, default: undefined };
    store.editHead({
      env: [...env.map((each) => (each.name === name ? { ...each, ...fields } : each)), ...added],
      allowedHosts: [...new Set([...allowedHosts, ...hosts.map(allowedHostFor)])],
      ...(apis && next?.oauth && { apis: Object.fromEntries(signedIn) }),
    });
  };
  const savePersonal = async (next: Personal): Promise<void> => {
    const oauth = givenOAuth(next);
    const taken = [...(definition.env ?? []), ...values].map((each) => each.name);
    // A value applies at once, and the live version may still need the secret of the client that it was published with.
    const isSameClient = oauth?.clientId === given?.clientId && oauth?.tokenUrl === given?.tokenUrl;
    const isNew = oauth && form.clientSecret && !(isSameClient && taken.includes(oauth.clientSecret ?? ""));
    if (isNew) oauth.clientSecret = freeName(`${name}_CLIENT_SECRET`, taken);
    const tokenHosts = oauth ? [hostOf(new URL(oauth.tokenUrl).origin)] : [];
    // An export has no sign-in, and so no use for it.
    const added = isNew ? [{ name: oauth.clientSecret as string, secret: true, optional: true }] : [];
    declare(next, added, [...next.hosts, ...tokenHosts]);
    if (oauth?.clientSecret && form.clientSecret)
      await put(oauth.clientSecret, form.clientSecret, { hosts: tokenHosts });
  };
  const { mutate, error, isPending } = useMutation({
    async mutationFn() {
      const lock = level === "Personal" ? personalOf(form, personal) : level === "Locked" ? lockOf(form) : null;
      const fault =
        (lock && faultOf(lock)) ||
        (needsValue && !form.value.trim() && "Enter the value. A lock changes only with it.");
      if (fault) throw new Error(fault);
      if (level === "Personal") return savePersonal(lock as Personal);
      declare(undefined, [], lock?.hosts ?? []);
      if (needsValue) await put(name, form.value, lock);
    },
    onSuccess() {
      toast(needsValue ? `Saved ${name}. It applies to the next call.` : `Changed ${name} in the draft.`);
      onClose();
    },
  });
  const text = (
    key: "hosts" | "key" | "authorizeUrl" | "tokenUrl" | "clientId" | "scope",
    label: string,
    hint?: string,
  ): ReactNode => (
    <Field label={label} hint={hint}>
      {(id) => (
        <Input
          id={id}
          className="font-mono"
          value={form[key]}
          onChange={({ target }) => set({ [key]: target.value })}
        />
      )}
    </Field>
  );
  return (
    <Dialog
      title={`Who can get at ${name}`}
      lead="Choose whether code can read it, and whether each person has their own."
      wide
      sticky
      onClose={onClose}
    >
      <form
        className="space-y-3"
        onSubmit={(event) => {
          event.preventDefault();
          mutate();
        }}
      >
        <div className="flex">
          <Segments label="Protection" options={LEVELS} value={level} onChange={(next) => set({ level: next })} />
        </div>
        <p>{LEADS[level]}</p>
        {level !== "Open to code" && (
          <>
            {text(
              "hosts",
              "Hosts that may get it",
              "With commas between. A host means HTTPS, unless you write http://.",
            )}
            <div className="grid grid-cols-2 gap-3">
              <Field label="Where it goes">
                {(id) => (
                  <Select
                    id={id}
                    className="w-full"
                    value={form.place}
                    onChange={({ target }) => set({ place: target.value as "header" })}
                  >
                    <option value="header">In a header</option>
                    <option value="query">In the query</option>
                  </Select>
                )}
              </Field>
              {text("key", form.place === "header" ? "Header" : "Query key")}
            </div>
          </>
        )}
        {needsValue && (
          <ValueBox
            label={`Value of ${name}, again`}
            secret
            placeholder={stored ? "Enter the value again" : "Its value"}
            value={form.value}
            onChange={(value) => set({ value })}
          />
        )}
        {level === "Personal" && (
          <Checkbox checked={form.signsIn} onChange={({ target }) => set({ signsIn: target.checked })}>
            People sign in with OAuth, and paste nothing
          </Checkbox>
        )}
        {level === "Personal" && form.signsIn && (form.discovers || mcpApisOf(definition).length > 0) && (
          <Checkbox
            className="w-full"
            checked={form.discovers}
            onChange={({ target }) => set({ discovers: target.checked })}
          >
            It is an MCP server, so find its sign-in and register there
          </Checkbox>
        )}
        {level === "Personal" && form.signsIn && !form.discovers && (
          <>
            <p className="text-muted text-xs">Register an OAuth application there, with this redirect URL.</p>
            {redirectUrl && <Copyable label="Redirect URL" text={redirectUrl} />}
            <div className="grid gap-3 sm:grid-cols-2">
              {text("authorizeUrl", "Authorize URL")}
              {text("tokenUrl", "Token URL")}
              {text("clientId", "Client id")}
              <Field
                label="Client secret"
                hint="It is locked to the token URL's host. A new one for the same client applies at once, also when live."
              >
                {(id) => (
                  <Input
                    id={id}
                    placeholder={given?.clientSecret ? `Kept in ${given.clientSecret}` : "None, for a public client"}
                    className={form.clientSecret ? "[-webkit-text-security:disc]" : undefined}
                    value={form.clientSecret}
                    onChange={({ target }) => set({ clientSecret: target.value })}
                  />
                )}
              </Field>
            </div>
            {text("scope", "Scope", "Ask for no more than the tools need.")}
          </>
        )}
        {error && <Notice tone="bad">{error.message}</Notice>}
        <DialogActions>
          <Button type="submit" variant="primary" busy={isPending}>
            Save
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
