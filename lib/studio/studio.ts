import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import type { Dispatcher } from "undici";
import type { AgentRequest } from "@/lib/agent/endpoint";
import { AlertUrls } from "@/lib/alerts/alert-urls";
import { Outages } from "@/lib/alerts/outages";
import { Address } from "@/lib/auth/address";
import { AuditTrail } from "@/lib/auth/audit";
import { Auth } from "@/lib/auth/auth";
import type { BetterAuth } from "@/lib/auth/better-auth";
import { Grants } from "@/lib/auth/grants";
import { Links } from "@/lib/auth/links";
import { OAuth } from "@/lib/auth/oauth";
import { People } from "@/lib/auth/people";
import { Standing } from "@/lib/auth/standing";
import { Changes } from "@/lib/base/changes";
import { type Config, defaultUrl } from "@/lib/base/config";
import { databaseOf } from "@/lib/base/data-dir";
import { log } from "@/lib/base/log";
import { Problems } from "@/lib/builds/problems";
import { CallLog } from "@/lib/calls/call-log";
import { openDatabase } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import { claimSqlite } from "@/lib/db/sole-studio";
import { httpToCode } from "@/lib/drafts/convert/http-to-code";
import { Drafts } from "@/lib/drafts/drafts";
import { History } from "@/lib/drafts/history";
import { Servers } from "@/lib/drafts/servers";
import { UnpublishedChanges } from "@/lib/drafts/unpublished-changes";
import { Exports } from "@/lib/export/exports";
import { Gateway } from "@/lib/gateway/gateway";
import { innerRoute } from "@/lib/gateway/inner-route";
import { Metrics } from "@/lib/gateway/metrics";
import { Hosting } from "@/lib/hosting/hosting";
import { Connections } from "@/lib/import/connections";
import { importCurl } from "@/lib/import/curl/import-curl";
import { importPackage } from "@/lib/import/import-package";
import { importSkills } from "@/lib/import/import-skill";
import type { McpImports } from "@/lib/import/mcp/mcp-imports";
import { OpenApiImports } from "@/lib/import/openapi/import-openapi";
import type { Models } from "@/lib/models/asking/models";
import { type LastRun, lastRun } from "@/lib/models/last-run";
import { Providers } from "@/lib/models/providers";
import { Packages } from "@/lib/packages/packages";
import { Publishing } from "@/lib/releases/publishing";
import { SavedTests } from "@/lib/releases/saved-tests";
import { TestRecordings } from "@/lib/releases/test-recordings";
import { Versions } from "@/lib/releases/versions";
import { SandboxPool } from "@/lib/sandbox/pool";
import type { OwnServices } from "@/lib/sandbox/surroundings";
import { ConnectLinks } from "@/lib/secrets/connect-links";
import { OwnValues } from "@/lib/secrets/own-values";
import { PersonalValues } from "@/lib/secrets/personal-values";
import { UpstreamSignIn } from "@/lib/secrets/upstream-sign-in";
import { EnvValues } from "@/lib/settings/env-values";
import { Hosts } from "@/lib/settings/hosts";
import { Keys } from "@/lib/settings/keys";
import { ServerSettings } from "@/lib/settings/settings";
import { Stores } from "@/lib/settings/stores";
import type { SingleSignOn } from "@/lib/sso/single-sign-on";
import { Tasks } from "@/lib/tasks/tasks";
import { keyringFor } from "./secret-key";
import { describeSystem, type SystemView } from "./system";

export interface Studio {
  address: Address;
  auth: Auth;
  standing: Standing;
  /** It is undefined unless a provider is set. */
  sso: SingleSignOn | undefined;
  oauth: OAuth;
  grants: Grants;
  links: Links;
  people: People;
  audit: AuditTrail;
  settings: ServerSettings;
  publishing: Publishing;
  unpublished: UnpublishedChanges;
  servers: Servers;
  drafts: Drafts;
  problems: Problems;
  envValues: EnvValues;
  ownValues: OwnValues;
  connectLinks: ConnectLinks;
  upstreamSignIn: UpstreamSignIn;
  packages: Packages;
  connections: Connections;
  keys: Keys;
  versions: Versions;
  savedTests: SavedTests;
  testRecordings: TestRecordings;
  history: History;
  exports: Exports;
  importPackage: typeof importPackage;
  importCurl: typeof importCurl;
  importSkills: typeof importSkills;
  openApi: OpenApiImports;
  mcpImports(): Promise<McpImports>;
  httpToCode: typeof httpToCode;
  calls: CallLog;
  stores: Stores;
  tasks: Tasks;
  alertUrls: AlertUrls;
  outages: Outages;
  providers: Providers;
  models(): Promise<Models>;
  lastEvalRun(server: ServerRecord): Promise<LastRun | null>;
  gateway: Gateway;
  metrics: Metrics;
  log: Logger;
  serveAgent(request: AgentRequest): Promise<Response>;
  system(): Promise<SystemView>;
  close(): Promise<void>;
}

/** Opens the database and puts the parts together. `port` is the one that was bound. */
export async function openStudio(config: Config, port: number): Promise<Studio> {
  log.level = config.logLevel;
  if (!config.databaseUrl) claimSqlite(databaseOf(config));
  const db = await openDatabase(databaseOf(config));
  const keyring = await keyringFor(db, config);

  const address = new Address(config.url ?? defaultUrl(config.host, port), port, config.trustsProxy);
  let inner: Dispatcher | undefined;
  const dispatcher = (): Dispatcher => {
    inner ??= innerRoute(gateway);
    return inner;
  };
  const own: OwnServices = {
    studioPort: port,
    database: db.address,
    gateway: { origins: address.allOrigins, dispatcher },
  };
  const changes = new Changes(db.notices);
  const sandboxes = new SandboxPool(config.sandbox, own);
  const standing = new Standing(db, config.oidc !== undefined);
  const sso =
    config.oidc &&
    new (await import("@/lib/sso/single-sign-on")).SingleSignOn(config.oidc, { db, changes, address, keyring });
  let loadingAuth: Promise<BetterAuth> | undefined;
  // It is a quarter of the studio's code, and callers with keys or tokens never need it.
  const betterAuth = (): Promise<BetterAuth> => {
    loadingAuth ??= import("@/lib/auth/better-auth").then(({ createBetterAuth }) =>
      createBetterAuth(db, address, keyring, standing, config.readsClientMetadata),
    );
    return loadingAuth;
  };
  const auth = new Auth(db, betterAuth, standing, config.adminToken);
  const grants = new Grants(db, changes, address, standing);
  const drafts = new Drafts(db, changes);
  const envValues = new EnvValues(db, changes, keyring);
  const packages = new Packages(db, changes, drafts, join(config.dataDir, "cache/packages"));
  const hosts = new Hosts(db, changes);
  const problems = new Problems(drafts, envValues, packages, own);
  const stores = new Stores(db, keyring);
  const calls = new CallLog(db);
  const metrics = new Metrics(config.metricsToken, sandboxes, calls);
  const savedTests = new SavedTests({ drafts, envValues, problems, sandboxes, stores });
  const versions = new Versions({ db, changes, drafts, problems, envValues, sandboxes, packages });
  const keys = new Keys(db, changes);
  const unpublished = new UnpublishedChanges(db);
  const [personalValues, connectLinks] = [new PersonalValues(db, keyring), new ConnectLinks(address, keyring)];
  const ownValues = new OwnValues(db, personalValues, address);
  const [audit, alertUrls] = [new AuditTrail(db), new AlertUrls(db, keyring, own)];
  const outages = new Outages({ db, calls, audit, address, urls: alertUrls });
  const hosting = new Hosting({
    personalValues,
    connectLinks,
    own,
    db,
    changes,
    keyring,
    drafts,
    problems,
    envValues,
    sandboxes,
    calls,
    stores,
    onCall({ id, name }, entry) {
      metrics.countCall(name, entry);
      outages.hear(id, entry);
    },
  });
  const places = config.sandbox.running;
  const tasks = await Tasks.open({ db, changes, keyring, grants, standing, hosting, sandboxes, places });
  const gateway = new Gateway({ db, changes, address, auth, grants, keyring, hosting, metrics });
  const providers = new Providers(db, keyring);
  let models: Promise<Models> | undefined;
  const studio: Studio = {
    address,
    auth,
    standing,
    sso,
    oauth: new OAuth(db, address, betterAuth, auth, standing),
    grants,
    links: new Links(db, address.url, db.notices && keyring.derive("setup").toString("hex")),
    people: new People(db, changes),
    audit,
    alertUrls,
    outages,
    providers,
    models() {
      models ??= import("@/lib/models/asking/models").then(({ Models }) => new Models({ db, drafts, providers, own }));
      return models;
    },
    lastEvalRun: async (server) => lastRun(db, await drafts.read(server)),
    servers: new Servers(db, changes, address, unpublished),
    settings: new ServerSettings(db, changes, hosts),
    publishing: new Publishing({ db, changes, drafts, problems, envValues, savedTests, calls, keys, versions }),
    unpublished,
    drafts,
    problems,
    envValues,
    ownValues,
    connectLinks,
    upstreamSignIn: new UpstreamSignIn({ ownValues, personalValues, envValues, keyring, own }),
    packages,
    connections: new Connections({ drafts, envValues, hosts, sandboxes, db }),
    keys,
    versions,
    savedTests,
    testRecordings: new TestRecordings({ db, calls, drafts, envValues, keyring, savedTests }),
    history: new History(db, drafts),
    exports: new Exports(drafts, db, problems),
    importPackage,
    importCurl,
    importSkills,
    openApi: new OpenApiImports(drafts, hosts, own),
    mcpImports: async () =>
      new (await import("@/lib/import/mcp/mcp-imports")).McpImports({
        drafts,
        envValues,
        hosts,
        sandboxes,
        personalValues,
        own,
      }),
    httpToCode,
    calls,
    stores,
    tasks,
    gateway,
    metrics,
    log,
    serveAgent: async (request) => (await import("@/lib/agent/endpoint")).serveAgent({ ...studio, hosting }, request),
    system: () => describeSystem(config, sandboxes, address, sso),
    async close() {
      packages.close();
      outages.close();
      // While the database is away, what became of the tasks cannot be written, and their leases will tell.
      await Promise.race([tasks.close(), sleep(3_000, null, { ref: false })]);
      await sandboxes.close();
      await calls.close();
      // A connection that has fallen silent never closes.
      await Promise.race([db.close(), sleep(2_000, null, { ref: false })]);
    },
  };
  return studio;
}
