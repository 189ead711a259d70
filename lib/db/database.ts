import type { BetterAuthOptions } from "better-auth";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { isStudioError, StudioError } from "@/lib/errors";
import { ApiTokenQueries } from "./api-tokens";
import { AuditQueries } from "./audit";
import { CallQueries } from "./calls";
import { type Client, createPrisma } from "./client";
import { DraftQueries } from "./drafts";
import { EnvValueQueries } from "./env-values";
import { HistoryQueries } from "./history";
import { KeyQueries } from "./keys";
import { LinkQueries } from "./links";
import { LockfileQueries } from "./lockfiles";
import { migrate } from "./migrate";
import { OAuthQueries } from "./oauth";
import { ServerQueries } from "./servers";
import { SettingQueries } from "./settings";
import { StoreQueries } from "./store";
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
  calls: CallQueries;
  store: StoreQueries;
  users: UserQueries;
  links: LinkQueries;
  apiTokens: ApiTokenQueries;
  oauth: OAuthQueries;
  audit: AuditQueries;
  settings: SettingQueries;
}

export interface Database extends Queries {
  /** Inside `work`, use only its argument: any other query waits for the transaction to end. */
  transaction<T>(work: (queries: Queries) => Promise<T>): Promise<T>;
  authAdapter: BetterAuthOptions["database"];
  close(): Promise<void>;
}

function queries(client: Client): Queries {
  return {
    servers: new ServerQueries(client),
    drafts: new DraftQueries(client),
    history: new HistoryQueries(client),
    versions: new VersionQueries(client),
    lockfiles: new LockfileQueries(client),
    keys: new KeyQueries(client),
    envValues: new EnvValueQueries(client),
    calls: new CallQueries(client),
    store: new StoreQueries(client),
    users: new UserQueries(client),
    links: new LinkQueries(client),
    apiTokens: new ApiTokenQueries(client),
    oauth: new OAuthQueries(client),
    audit: new AuditQueries(client),
    settings: new SettingQueries(client),
  };
}

export async function openDatabase(file: string): Promise<Database> {
  try {
    migrate(file);
  } catch (error) {
    if (isStudioError(error)) throw error;
    throw new StudioError("unavailable", `Mortise cannot open its database ${file} (${(error as Error).message}).`);
  }
  const prisma = createPrisma(file);
  await prisma.$connect();
  return {
    ...queries(prisma),
    transaction: (work) => prisma.$transaction((client) => work(queries(client))),
    authAdapter: prismaAdapter(prisma, { provider: "sqlite" }),
    close: () => prisma.$disconnect(),
  };
}
