import type { Actor } from "@/lib/auth/audit";
import { refusingBadInput, StudioError } from "@/lib/base/errors";
import type { NetworkSettings } from "@/lib/base/network-policy";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import { editHead } from "@/lib/drafts/draft-edits";
import type { Drafts } from "@/lib/drafts/drafts";
import { directRequest } from "@/lib/hosting/direct-request";
import { sandboxSpec } from "@/lib/hosting/spec";
import type { SandboxPool } from "@/lib/sandbox/pool";
import type { EnvValues } from "@/lib/settings/env-values";
import type { Hosts } from "@/lib/settings/hosts";
import { buildBundle } from "@/runtime/bundle/build";
import { type Dialect, dialectOf, parseDatabaseUrl } from "@/runtime/definition/database-url";
import { resolveEnv } from "@/runtime/definition/env";
import { own } from "@/runtime/definition/json";
import { envNameFault } from "@/runtime/definition/names";
import { type DatabaseTable, TABLE_QUERIES } from "@/runtime/definition/table-queries";
import { type Definition, FORMAT } from "@/runtime/definition/types";
import { allowHost } from "./allow-host";

export interface ConnectionView {
  /** The variable that holds the URL. */
  name: string;
  dialect: Dialect;
}

export interface TablesView {
  dialect: Dialect;
  tables: DatabaseTable[];
  truncated: boolean;
}

interface Parts {
  drafts: Drafts;
  envValues: EnvValues;
  hosts: Hosts;
  sandboxes: SandboxPool;
  db: Database;
}

const MOST_TABLES = 2_000;
const PROBE_MS = 15_000;

/** A draft's databases. The studio never connects to one itself: it asks a sandbox, under that server's network rules. */
export class Connections {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async list(server: ServerRecord): Promise<ConnectionView[]> {
    return Object.entries((await this.#draft(server)).values).flatMap(([name, value]) => {
      const dialect = dialectOf(value);
      return dialect ? [{ name, dialect }] : [];
    });
  }

  /** Tests the connection as the draft's handlers would make it. */
  async tables(server: ServerRecord, name: string): Promise<TablesView> {
    const { values, allowedHosts } = await this.#draft(server);
    const url = own(values, name);
    if (url === undefined) throw new StudioError("not_found", `This server has no variable ${name} with a value.`);
    return this.#probe(url, allowedHosts, server);
  }

  /** Keeps the URL as a secret and allows its host. Nothing changes unless the database answers. */
  async connect(
    server: ServerRecord,
    by: Actor,
    name: string,
    url: string,
    { approve = false, force = false, side }: { approve?: boolean; force?: boolean; side?: "draft" },
  ): Promise<TablesView> {
    const { drafts, envValues, hosts, db } = this.#parts;
    const fault = envNameFault(name);
    if (fault) throw new StudioError("invalid", `${name} cannot name a variable. ${fault}`);
    const { hostname, port } = refusingBadInput("It was not saved.", () => parseDatabaseUrl(url));
    const host = `${hostname}:${port}`;
    const settings = await hosts.settingsFor(server, host, approve);
    const view = await this.#probe(url, [host], settings);
    const live = force || side ? undefined : (await db.versions.source(server.id, server.liveVersion))?.definition;
    if (
      live?.env?.some((each) => each.name === name) &&
      (await envValues.open(server.id, "live")).get(name)?.value !== url
    ) {
      const fate = live.allowedHosts?.includes(host)
        ? "moves to this database at once"
        : `cannot reach ${host} until you publish`;
      throw new StudioError("needs_force", `The live version uses ${name} too, and ${fate}.`);
    }
    await allowHost(this.#parts, server, host, approve ? by : undefined);
    await drafts.edit(
      server,
      editHead(({ env = [] }) => ({
        env: env.some((each) => each.name === name)
          ? env.map((each) => (each.name === name ? { ...each, secret: true, default: undefined } : each))
          : [...env, { name, description: "The database's URL", secret: true }],
      })),
    );
    await envValues.set(server, by, name, url, side);
    if (!side) await envValues.delete(server, by, name, "draft");
    return view;
  }

  async #draft(server: ServerRecord): Promise<{ values: Record<string, string>; allowedHosts: string[] }> {
    const { definition } = await this.#parts.drafts.read(server);
    const stored = await this.#parts.envValues.open(server.id, "draft");
    return {
      values: resolveEnv(definition, (name) => stored.get(name)?.value).values,
      allowedHosts: definition.allowedHosts ?? [],
    };
  }

  async #probe(url: string, allowedHosts: string[], network: NetworkSettings): Promise<TablesView> {
    const { dialect, database } = refusingBadInput("It cannot connect.", () => parseDatabaseUrl(url));
    if (dialect === "mysql" && !database)
      throw new StudioError(
        "cannot_connect",
        "The URL must end in the database's name, as in mysql://user:password@host/shop.",
      );
    const handler = { type: "sql", connection: "URL", query: TABLE_QUERIES[dialect], maxRows: MOST_TABLES } as const;
    const definition: Definition = {
      format: FORMAT,
      name: "probe",
      env: [{ name: "URL", secret: true }],
      allowedHosts,
      tools: [{ name: "tables", handler }],
    };
    const content = { definition, ...(await buildBundle(definition)) };
    const spec = sandboxSpec(
      { ...network, timeoutMs: PROBE_MS },
      content,
      new Map([["URL", { value: url, secret: true }]]),
    );
    const { result, error } = await this.#parts.sandboxes.withTemporary("real", spec, (sandbox) =>
      directRequest(sandbox, "tools/call", { name: "tables" }, PROBE_MS),
    );
    const { structuredContent: answer, content: [said] = [] } = (result ?? {}) as {
      structuredContent?: { rows: DatabaseTable[]; truncated: boolean };
      content?: { text: string }[];
    };
    if (!answer) throw new StudioError("cannot_connect", error?.message ?? String(said?.text));
    return { dialect, tables: answer.rows, truncated: answer.truncated };
  }
}
