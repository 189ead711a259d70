import type { BetterAuthOptions } from "better-auth";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { isPostgres, shownLocation } from "@/lib/base/database-location";
import { isStudioError, StudioError } from "@/lib/base/errors";
import { AlertQueries } from "./alerts";
import { ApiTokenQueries } from "./api-tokens";
import { AuditQueries } from "./audit";
import { CallQueries } from "./calls";
import type { Client } from "./client";
import { DraftQueries } from "./drafts";
import type { Engine } from "./engine";
import { EnvValueQueries } from "./env-values";
import { HistoryQueries } from "./history";
import { KeyQueries } from "./keys";
import { LinkQueries } from "./links";
import { LockfileQueries } from "./lockfiles";
import { ModelQueries } from "./models";
import type { Notices } from "./notices";
import { OAuthQueries } from "./oauth";
import { PersonalValueQueries } from "./personal-values";
import { ServerQueries } from "./servers";
import { SettingQueries } from "./settings";
import { StoreQueries } from "./store";
import { TaskQueries } from "./tasks";
import { UserQueries } from "./users";
import { VersionQueries } from "./versions";

export interface Queries {
  servers: ServerQueries;
  drafts: DraftQueries;
  history: HistoryQueries;
  versions: VersionQueries;
  lockfiles: LockfileQueries;
  keys: KeyQueries;
  envValues: EnvValueQueries;
  personalValues: PersonalValueQueries;
  calls: CallQueries;
  store: StoreQueries;
  tasks: TaskQueries;
  alerts: AlertQueries;
  models: ModelQueries;
  users: UserQueries;
  links: LinkQueries;
  apiTokens: ApiTokenQueries;
  oauth: OAuthQueries;
  audit: AuditQueries;
  settings: SettingQueries;
}

export interface Database extends Queries {
  /**
   * Transactions of one `scope` run one at a time, on all replicas together. Inside `work`, use only its argument: any
   * other query may wait for the transaction to end.
   */
  transaction<T>(work: (queries: Queries) => Promise<T>, scope?: string): Promise<T>;
  /** Only where other replicas may share the database. */
  notices: Notices | undefined;
  address: Engine["address"];
  authAdapter: BetterAuthOptions["database"];
  close(): Promise<void>;
}

function queries(client: Client, engine: Engine): Queries {
  return {
    servers: new ServerQueries(client),
    drafts: new DraftQueries(client),
    history: new HistoryQueries(client),
    versions: new VersionQueries(client),
    lockfiles: new LockfileQueries(client),
    keys: new KeyQueries(client),
    models: new ModelQueries(client),
    envValues: new EnvValueQueries(client),
    personalValues: new PersonalValueQueries(client),
    calls: new CallQueries(client, engine),
    store: new StoreQueries(client),
    tasks: new TaskQueries(client),
    alerts: new AlertQueries(client),
    users: new UserQueries(client),
    links: new LinkQueries(client),
    apiTokens: new ApiTokenQueries(client),
    oauth: new OAuthQueries(client),
    audit: new AuditQueries(client),
    settings: new SettingQueries(client),
  };
}

async function openEngine(location: string): Promise<Engine> {
  try {
    if (isPostgres(location)) return await (await import("./postgres-engine")).openPostgres(location);
    return await (await import("./sqlite-engine")).openSqlite(location);
  } catch (error) {
    if (isStudioError(error)) throw error;
    const { message, code } = error as NodeJS.ErrnoException;
    throw new StudioError(
      "unavailable",
      `Mortise cannot open its database ${shownLocation(location)} (${message || code}).`,
    );
  }
}

export async function openDatabase(location: string): Promise<Database> {
  const engine = await openEngine(location);
  const { prisma, notices, address, close } = engine;
  return {
    ...queries(prisma, engine),
    transaction: (work, scope = "") =>
      prisma.$transaction(async (client) => {
        await engine.lock(client, scope);
        return work(queries(client, engine));
      }),
    notices,
    address,
    // On both engines, since a list is JSON text in both. For "postgresql" it would send arrays.
    authAdapter: prismaAdapter(prisma, { provider: "sqlite" }),
    close,
  };
}
