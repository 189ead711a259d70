import { randomBytes } from "node:crypto";
import type { Person } from "@/lib/auth/roles";
import { refusingBadInput, StudioError } from "@/lib/base/errors";
import type { ServerRecord } from "@/lib/db/servers";
import { editHead } from "@/lib/drafts/draft-edits";
import type { Drafts } from "@/lib/drafts/drafts";
import { allowHost } from "@/lib/import/allow-host";
import type { SandboxPool } from "@/lib/sandbox/pool";
import type { OwnServices } from "@/lib/sandbox/surroundings";
import { offersOAuth } from "@/lib/secrets/discovery";
import { PersonalCall } from "@/lib/secrets/personal-call";
import type { PersonalValues } from "@/lib/secrets/personal-values";
import { personalIn } from "@/lib/secrets/terms";
import type { EnvValues, StoredEnv } from "@/lib/settings/env-values";
import type { Hosts } from "@/lib/settings/hosts";
import { isOwnEndpoint } from "@/runtime/definition/hosts";
import { own } from "@/runtime/definition/json";
import { standInFor } from "@/runtime/definition/locks";
import { shorten } from "@/runtime/definition/mask";
import { freeName } from "@/runtime/definition/names";
import type { Definition } from "@/runtime/definition/types";
import { readPasted } from "./host-config";
import { compare, itemsIn, type Listed, type McpUpdate } from "./items";
import { type NewApi, nameFor, newApi, withSignIn } from "./new-api";
import { type Listing, probe } from "./probe";

export interface McpImport {
  api: string;
  /** Nothing is listed until the person has connected this personal variable. */
  needsSignIn?: string;
  title?: string;
  instructions?: string;
  /** These are the ones that the draft does not have. */
  items: Listed[];
  warnings: string[];
  update?: McpUpdate;
}

export interface McpSource {
  /** A URL, a host's configuration, or the command that adds the server to a host. */
  source: string;
  entry?: string;
  token?: string;
  approve?: boolean;
}

interface Parts {
  drafts: Drafts;
  envValues: EnvValues;
  hosts: Hosts;
  sandboxes: SandboxPool;
  personalValues: PersonalValues;
  own: OwnServices;
}

function refusal({ status, message }: NonNullable<Listing["error"]>): StudioError {
  const advice =
    status === 401 || status === 403
      ? "It needs a key or a token that it accepts."
      : status === 404 || status === 405
        ? "Check the URL, which often ends in /mcp. The older transport, which often ends in /sse, is not supported."
        : "";
  const lead = status ? `The server answered ${status}.` : "The server refused.";
  return new StudioError(
    "cannot_connect",
    [lead, advice, message && `It said: ${shorten(message, 500)}`].filter(Boolean).join(" "),
  );
}

/** The values as a sandbox gets them once they are stored. */
const asStored = ({ values }: NewApi): StoredEnv =>
  new Map(
    [...values].map(([name, { value, lock }]) => [
      name,
      lock
        ? { value: standInFor("locked", name, randomBytes(16).toString("hex")), secret: true, locked: { value, lock } }
        : { value, secret: true },
    ]),
  );

/** Connects a draft to other MCP servers, and says what they offer. It adds no item, since the author picks those. */
export class McpImports {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Adds the API, its host and its secrets. Nothing changes unless the server answers, or asks people to sign in. */
  async connect(
    server: ServerRecord,
    person: Person,
    { source, entry, token, approve = false }: McpSource,
  ): Promise<McpImport> {
    const { drafts, envValues, hosts, sandboxes, own: services } = this.#parts;
    const pasted = refusingBadInput("It cannot be read.", () => readPasted(source, entry, token));
    const [{ url }, { definition }] = [pasted, await drafts.read(server)];
    const isOwn = isOwnEndpoint(url.href, services.gateway?.origins ?? []);
    if (!isOwn && services.gateway?.origins.includes(url.origin))
      throw new StudioError(
        "invalid",
        "Of this studio's own addresses, only a server's live URL can be used: /mcp/{name}.",
      );
    const taken = [...(definition.env ?? []), ...(await envValues.list(server))].map(({ name }) => name);
    const apis = Object.entries(definition.apis ?? {});
    let made = newApi(
      pasted,
      freeName(
        nameFor(pasted),
        apis.map(([name]) => name),
        "-",
      ),
      taken,
      isOwn,
    );
    const [known] = apis.find(([, api]) => api.baseUrl === made.api.baseUrl) ?? [];
    if (known !== undefined && made.values.size === 0 && !made.api.headers) return this.list(server, person, known);

    const network = isOwn ? server : await hosts.settingsFor(server, url.host, approve);
    const head = { apis: { [made.name]: made.api }, env: made.env, allowedHosts: isOwn ? [] : [url.host] };
    const listing = await probe(sandboxes, { api: made.name, head, network, values: asStored(made), person });
    const signsIn =
      listing.error?.status === 401 &&
      !isOwn &&
      !made.api.auth &&
      !pasted.headers.some(([name]) => /^authorization$/i.test(name)) &&
      (await offersOAuth(url, { network, own: services }));
    if (listing.error && !signsIn) throw refusal(listing.error);
    if (signsIn) made = withSignIn(made, url, taken);
    if (!isOwn) await allowHost(this.#parts, server, url.host, approve ? person : undefined);
    const saved = await this.#save(server, person, made);
    if (signsIn) return { api: made.name, needsSignIn: made.env.at(-1)?.name, items: [], warnings: [] };
    return this.#describe(saved, made.name, listing, made.warnings);
  }

  /** Asks with the draft's values, and the person's own. It changes nothing. */
  async list(server: ServerRecord, person: Person, api: string): Promise<McpImport> {
    const { drafts, envValues, sandboxes, personalValues, own: services } = this.#parts;
    const [{ definition }, values] = [await drafts.read(server), await envValues.open(server.id, "draft")];
    const text = JSON.stringify(own(definition.apis, api));
    if (!text) throw new StudioError("not_found", `This server has no API named "${api}".`);
    const variables = personalIn(definition).filter(({ name }) => new RegExp(`env\\.${name}\\b`).test(text));
    const place = {
      server,
      side: "draft",
      env: values,
      own: services,
      userId: person.id,
      link: "about:blank",
      variables,
    } as const;
    const personal = new PersonalCall(personalValues, place);
    await personal.recheck();
    const signIn = (name: string): McpImport => ({ api, needsSignIn: name, items: [], warnings: [] });
    const lacking = variables.find(({ name, optional }) => !optional && !personal.values[name]?.connection);
    if (lacking) return signIn(lacking.name);
    const listing = await probe(sandboxes, { api, head: definition, network: server, values, person, personal });
    if (listing.error?.status === 401 && variables[0]) return signIn(variables[0].name);
    if (listing.error) throw refusal(listing.error);
    return this.#describe(definition, api, listing, []);
  }

  async #save(server: ServerRecord, person: Person, { name, api, env: added, values }: NewApi): Promise<Definition> {
    const edit = editHead(({ apis = {}, env = [] }) => {
      if (own(apis, name) || env.some((each) => added.some((one) => one.name === each.name)))
        throw new StudioError("conflict", `Someone has just added ${name}. Look at the draft, and try again.`);
      return { apis: { ...apis, [name]: api }, ...(added.length > 0 && { env: [...env, ...added] }) };
    });
    const { definition } = await this.#parts.drafts.edit(server, edit);
    for (const [variable, { value, lock }] of values)
      await this.#parts.envValues.set(server, person, variable, value, "all", { onlyNew: true, lock });
    return definition;
  }

  async #describe(draft: Definition, api: string, listing: Listing, earlier: string[]): Promise<McpImport> {
    const [{ items, warnings }, { title, name }] = [await itemsIn(listing, api), Object(listing.server)];
    return {
      api,
      title: shorten(String(title ?? name ?? api), 100),
      instructions: typeof listing.instructions === "string" ? listing.instructions : undefined,
      warnings: [...earlier, ...warnings],
      ...(await compare(draft, api, listing, items)),
    };
  }
}
