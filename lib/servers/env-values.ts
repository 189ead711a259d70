import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import { StudioError } from "@/lib/errors";
import type { Changes } from "@/lib/studio/changes";
import type { Keyring } from "@/lib/studio/keyring";
import { createMask, type Mask } from "@/runtime/definition/mask";
import { seal, unseal } from "@/runtime/server/seal";

export type StoredEnv = Map<string, { value: string; secret: boolean }>;

export interface EnvValueView {
  name: string;
  secret: boolean;
  /** Never given for a secret. */
  value?: string;
}

export function maskFor(env: StoredEnv): Mask {
  return createMask([...env.values()].filter(({ secret }) => secret).map(({ value }) => value));
}

/** The values of a server's `env` variables. They are kept apart from its definition, and encrypted. */
export class EnvValues {
  readonly #db: Database;
  readonly #changes: Changes;
  readonly #key: Buffer;

  constructor(db: Database, changes: Changes, keyring: Keyring) {
    this.#db = db;
    this.#changes = changes;
    this.#key = keyring.derive("env");
  }

  /** In the clear, for a sandbox and for masking. */
  async open(serverId: string): Promise<StoredEnv> {
    const rows = await this.#db.envValues.list(serverId);
    return new Map(
      rows.map(({ name, sealed, secret }) => [
        name,
        { value: unseal(this.#key, `${serverId}/${name}`, sealed), secret },
      ]),
    );
  }

  async mask(serverId: string): Promise<Mask> {
    return maskFor(await this.open(serverId));
  }

  async list({ id }: ServerRecord): Promise<EnvValueView[]> {
    return [...(await this.open(id))].map(([name, { value, secret }]) => ({ name, secret, ...(!secret && { value }) }));
  }

  async set({ id, liveVersion }: ServerRecord, name: string, value: string): Promise<void> {
    await this.#db.transaction(async ({ drafts, versions, envValues }) => {
      const live = liveVersion === null ? undefined : await versions.content(id, liveVersion);
      const variables = [...((await drafts.head(id))?.env ?? []), ...(live?.definition.env ?? [])];
      const declared = variables.filter((variable) => variable.name === name);
      if (declared.length === 0) {
        throw new StudioError(
          "not_found",
          `This server has no variable named ${name}. Add it to the definition's env first.`,
        );
      }
      const secret = declared.some((variable) => variable.secret);
      await envValues.set({ serverId: id, name, secret, sealed: seal(this.#key, `${id}/${name}`, value) });
    });
    this.#changes.announce(id, "config");
  }

  async delete({ id }: ServerRecord, name: string): Promise<void> {
    await this.#db.envValues.delete(id, name);
    this.#changes.announce(id, "config");
  }
}
