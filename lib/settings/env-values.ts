import { type Actor, audit } from "@/lib/auth/audit";
import type { Changes } from "@/lib/base/changes";
import { StudioError } from "@/lib/base/errors";
import type { Keyring } from "@/lib/base/keyring";
import { currentServer } from "@/lib/db/current-server";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import { createMask, type Mask } from "@/runtime/definition/mask";
import { seal, unseal } from "@/runtime/server/seal";

export type StoredEnv = Map<string, { value: string; secret: boolean }>;

export type Side = "live" | "draft";

export interface EnvValueView {
  name: string;
  /** Set for a value that the draft uses in place of the other. */
  side?: "draft";
  secret: boolean;
  /** Never given for a secret. */
  value?: string;
  /** It cannot be decrypted. */
  damaged?: true;
}

export function maskFor(...sides: StoredEnv[]): Mask {
  return createMask(sides.flatMap((env) => [...env.values()].filter(({ secret }) => secret).map(({ value }) => value)));
}

/** What a value is encrypted for, so that it cannot be moved to another place. */
const placeOf = (serverId: string, name: string, side: string): string =>
  `${serverId}/${name}${side === "all" ? "" : `/${side}`}`;

const subjectOf = (name: string, side: string): string => (side === "draft" ? `${name}, for the draft` : name);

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
  async open(serverId: string, side: Side): Promise<StoredEnv> {
    const rows = await this.#rows(serverId);
    // Going on without it could send a draft to the live database. Callers with no key see this, so it names no variable.
    if (rows.some(({ damaged }) => damaged)) {
      throw new StudioError(
        "cannot_start",
        "A stored value of this server is damaged and cannot be decrypted. Its Settings show which, so set that one again.",
      );
    }
    const used = [...rows.filter((row) => !row.side), ...rows.filter((row) => row.side === side)];
    return new Map(used.map(({ name, value, secret }) => [name, { value, secret }]));
  }

  async mask(serverId: string): Promise<Mask> {
    return maskFor(await this.open(serverId, "live"), await this.open(serverId, "draft"));
  }

  async list({ id }: ServerRecord): Promise<EnvValueView[]> {
    return (await this.#rows(id)).map(({ value, ...row }) => ({ ...row, ...(!row.secret && { value }) }));
  }

  /** With `onlyNew`, another value that is there stays. The same one is no fault, so that a lost answer can be retried. */
  async set(
    server: ServerRecord,
    by: Actor,
    name: string,
    value: string,
    side: "all" | "draft" = "all",
    { onlyNew = false } = {},
  ): Promise<void> {
    const { id } = server;
    await this.#db.transaction(async (queries) => {
      const { drafts, versions, envValues } = queries;
      const live = await versions.source(id, (await currentServer(queries, server)).liveVersion);
      const variables = [...((await drafts.head(id))?.env ?? []), ...(live?.definition.env ?? [])];
      const declared = variables.filter((variable) => variable.name === name);
      if (declared.length === 0) {
        throw new StudioError(
          "not_found",
          `This server has no variable named ${name}. Add it to the definition's env first.`,
        );
      }
      const old = onlyNew && (await envValues.list(id)).find((row) => row.name === name && row.side === side);
      if (old && this.#unseal(placeOf(id, name, side), old.sealed).value !== value)
        throw new StudioError("precondition_failed", `${name} already has another value, which was left as it is.`);
      const secret = declared.some((variable) => variable.secret);
      await envValues.set({
        serverId: id,
        name,
        side,
        secret,
        sealed: seal(this.#key, placeOf(id, name, side), value),
      });
      await audit(queries, by, "env.set", subjectOf(name, side), server.name);
    });
    this.#changes.announce(id, "config");
  }

  async delete(server: ServerRecord, by: Actor, name: string, side: "all" | "draft" = "all"): Promise<void> {
    await this.#db.transaction(async (queries) => {
      if (await queries.envValues.delete(server.id, name, side))
        await audit(queries, by, "env.delete", subjectOf(name, side), server.name);
    });
    this.#changes.announce(server.id, "config");
  }

  async #rows(serverId: string): Promise<(EnvValueView & { value: string })[]> {
    return (await this.#db.envValues.list(serverId)).map(({ name, side, sealed, secret }) => ({
      name,
      ...(side === "draft" && { side }),
      secret,
      ...this.#unseal(placeOf(serverId, name, side), sealed),
    }));
  }

  #unseal(place: string, sealed: string): { value: string; damaged?: true } {
    try {
      return { value: unseal(this.#key, place, sealed) };
    } catch {
      return { value: "", damaged: true };
    }
  }
}
