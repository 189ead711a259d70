import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { type Changes, EVERY_SERVER } from "@/lib/base/changes";
import { StudioError } from "@/lib/base/errors";
import type { Database } from "@/lib/db/database";
import { namesOf, type ServerRecord } from "@/lib/db/servers";
import type { Address } from "./address";
import { audit } from "./audit";
import { type Person, toPerson } from "./roles";
import type { Standing } from "./standing";
import { ACCESS_TOKEN_PREFIX, hashToken } from "./tokens";

/** One client's leave to use one server in a person's name. */
export interface GrantView {
  id: string;
  clientId: string;
  client: string;
  server: string;
  /** When it last got a token. */
  renewedAt: string;
}

interface Bearer {
  person: Person;
  server: string | undefined;
  expiresAt: number;
}

/** A change that this process does not hear of, such as a client's own revocation, is seen within this time. */
const FRESH_MS = 2_000;
/** The longest that a call waits for that. While PostgreSQL is away, a token stands for what it did until it expires. */
const RECHECK_WAIT_MS = 500;

interface Known {
  bearer: Promise<Bearer | undefined>;
  freshUntil: number;
}

/** What OAuth tokens stand for. */
export class Grants {
  readonly #db: Database;
  readonly #changes: Changes;
  readonly #address: Address;
  readonly #standing: Standing;
  /** By the token's hash. */
  readonly #bearers = new LRUCache<string, Known>({ max: 10_000 });

  constructor(db: Database, changes: Changes, address: Address, standing: Standing) {
    this.#standing = standing;
    this.#db = db;
    this.#changes = changes;
    this.#address = address;
    changes.subscribe(({ what }) => ["access", "deleted", "unknown"].includes(what) && this.#bearers.clear());
  }

  /** Whose token this is, if it is good for this server and no other. */
  async holder(token: string, server: ServerRecord): Promise<Person | undefined> {
    if (!token.startsWith(ACCESS_TOKEN_PREFIX)) return undefined;
    const hash = hashToken(token.slice(ACCESS_TOKEN_PREFIX.length));
    const known = this.#bearers.get(hash);
    const bearer = await (known && known.freshUntil > performance.now() ? known : this.#refresh(hash, known)).bearer;
    return bearer && namesOf(server).includes(bearer.server ?? "") && bearer.expiresAt > Date.now()
      ? bearer.person
      : undefined;
  }

  async list(person: Person): Promise<GrantView[]> {
    const tokens = (await this.#db.oauth.held(person.id)).sort((a, b) => Number(a.createdAt) - Number(b.createdAt));
    const names = await this.#db.oauth.clientNames([...new Set(tokens.map(({ clientId }) => clientId))]);
    const grants = tokens.flatMap(({ clientId, resources, createdAt }): [string, GrantView][] => {
      const server = this.#serverOf(resources);
      const id = hashToken(`${server} ${clientId}`).slice(0, 16);
      return server
        ? [[id, { id, clientId, client: names.get(clientId) ?? clientId, server, renewedAt: createdAt.toISOString() }]]
        : [];
    });
    return [...new Map(grants).values()];
  }

  async revoke(person: Person, id: string): Promise<void> {
    const grant = (await this.list(person)).find((each) => each.id === id);
    if (!grant) throw new StudioError("not_found", "You have no such grant.");
    await this.#db.transaction(async (queries) => {
      await queries.oauth.revoke({ server: grant.server, userId: person.id, clientId: grant.clientId });
      await audit(queries, person, "grant.revoke", grant.client, grant.server);
    });
    this.#changes.announce(EVERY_SERVER, "access");
  }

  #refresh(hash: string, old: Known | undefined): Known {
    const reading = this.#read(hash);
    const known: Known = { bearer: reading, freshUntil: performance.now() + FRESH_MS };
    if (old && this.#db.notices) {
      // A token that was not good before has nothing to fall back on.
      const before = async (): Promise<Bearer | undefined> => (await old.bearer.catch(() => undefined)) ?? reading;
      known.bearer = Promise.race([reading.catch(before), sleep(RECHECK_WAIT_MS, null, { ref: false }).then(before)]);
      // An answer that comes late still counts for the calls after it.
      reading.then(
        () => Object.assign(known, { bearer: reading }),
        () => {},
      );
    }
    this.#bearers.set(hash, known);
    return known;
  }

  #serverOf(resources: string | null): string | undefined {
    const [only, ...others]: string[] = JSON.parse(resources ?? "[]") ?? [];
    return only !== undefined && others.length === 0 ? this.#address.serverAt(only) : undefined;
  }

  async #read(hash: string): Promise<Bearer | undefined> {
    const row = await this.#db.oauth.accessToken(hash);
    // A token that is bound to a key of the client's needs a proof with each request, which is not checked here.
    if (!row?.user || JSON.parse(row.confirmation ?? "null")) return undefined;
    const expiresAt = Math.min(row.expiresAt.getTime(), await this.#standing.endOf(row.user));
    return { person: toPerson(row.user), server: this.#serverOf(row.resources), expiresAt };
  }
}
