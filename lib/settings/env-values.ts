import { createHmac } from "node:crypto";
import { type Actor, audit } from "@/lib/auth/audit";
import type { Changes } from "@/lib/base/changes";
import { StudioError } from "@/lib/base/errors";
import type { Keyring } from "@/lib/base/keyring";
import { currentServer } from "@/lib/db/current-server";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import { describeLock, standInFor } from "@/runtime/definition/locks";
import { createMask, type Mask } from "@/runtime/definition/mask";
import { isSecret, type Lock } from "@/runtime/definition/types";
import { seal, unseal } from "@/runtime/server/seal";
import { lockable, lockFor } from "./locking";

/** The `value` of a locked secret is its stand-in, so that only code which asks for `locked` can come by the real one. */
export type StoredEnv = Map<string, { value: string; secret: boolean; locked?: { value: string; lock: Lock } }>;

export type Side = "live" | "draft";

export interface EnvValueView {
  name: string;
  /** Set for a value that the draft uses in place of the other. */
  side?: "draft";
  secret: boolean;
  /** Never given for a secret. */
  value?: string;
  lock?: Lock;
  /** It cannot be decrypted. */
  damaged?: true;
}

export function maskFor(...sides: StoredEnv[]): Mask {
  const secrets = sides.flatMap((env) => [...env.values()].filter(({ secret }) => secret));
  return createMask(secrets.flatMap(({ value, locked }) => (locked ? [value, locked.value] : [value])));
}

type Place = { serverId: string; name: string; side: string; lock: string | null };

/** What a value is encrypted for, so that it cannot be moved to another place or put under another lock. */
const placeOf = ({ serverId, name, side, lock }: Place): string =>
  `${serverId}/${name}${side === "all" ? "" : `/${side}`}${lock ? ` ${lock}` : ""}`;

const subjectOf = (name: string, side: string): string => (side === "draft" ? `${name}, for the draft` : name);

/** The values of a server's `env` variables. They are kept apart from its definition, and encrypted. */
export class EnvValues {
  readonly #db: Database;
  readonly #changes: Changes;
  readonly #key: Buffer;
  readonly #standInKey: Buffer;

  constructor(db: Database, changes: Changes, keyring: Keyring) {
    this.#db = db;
    this.#changes = changes;
    this.#key = keyring.derive("env");
    this.#standInKey = keyring.derive("stand-ins");
  }

  /** Gives the values as a sandbox gets them. */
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
    return new Map(
      used.map(({ name, value, secret, lock, standIn }) => [
        name,
        lock && standIn ? { value: standIn, secret, locked: { value, lock } } : { value, secret },
      ]),
    );
  }

  async mask(serverId: string): Promise<Mask> {
    return maskFor(await this.open(serverId, "live"), await this.open(serverId, "draft"));
  }

  async list({ id }: ServerRecord): Promise<EnvValueView[]> {
    return (await this.#rows(id)).map(({ value, standIn: _, ...row }) => ({ ...row, ...(!row.secret && { value }) }));
  }

  /**
   * With `onlyNew`, another value that is there stays. The same one is no fault, so that a lost answer can be retried. Without
   * `lock`, the variable keeps the one that it has.
   */
  async set(
    server: ServerRecord,
    by: Actor,
    name: string,
    given: string,
    side: "all" | "draft" = "all",
    { onlyNew, lock: wanted }: { onlyNew?: boolean; lock?: Lock | null } = {},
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
      if (declared.every(({ personal }) => personal))
        throw new StudioError(
          "conflict",
          `${name} is personal, so it has no shared value. Each person gives theirs under Account.`,
        );
      const rows = (await envValues.list(id)).filter((row) => row.name === name);
      const [shared, ofDraft] = ["all", "draft"].map((each) => rows.find((row) => row.side === each));
      const lock = lockFor(name, side, wanted, shared, ofDraft);
      const value = lock ? lockable(name, given) : given;
      const old = side === "all" ? shared : ofDraft;
      if (onlyNew && old && this.#unseal(old).value !== value)
        throw new StudioError("precondition_failed", `${name} already has another value, which was left as it is.`);
      const secret = lock !== null || declared.some(isSecret);
      const write = (side: string, value: string): Promise<void> => {
        const place = { serverId: id, name, side, lock };
        return envValues.set({ ...place, secret, sealed: seal(this.#key, placeOf(place), value) });
      };
      await write(side, value);
      // A draft's value that is locked already stays under its own lock until it is entered again.
      const other = side === "all" && lock && ofDraft && !ofDraft.lock && this.#unseal(ofDraft);
      if (other && !other.damaged) await write("draft", lockable(`The draft's ${name}`, other.value));
      const note = lock ? `, locked to ${describeLock(JSON.parse(lock))}` : old?.lock ? ", with no lock" : "";
      await audit(queries, by, "env.set", subjectOf(name, side) + note, server.name);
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

  async #rows(serverId: string): Promise<(EnvValueView & { value: string; standIn?: string })[]> {
    return (await this.#db.envValues.list(serverId)).map((row) => {
      const { name, side, secret, sealed, lock } = row;
      // It is the same on every replica, and new each time that the value is entered.
      const hex = (): string => createHmac("sha256", this.#standInKey).update(sealed).digest("hex");
      return {
        name,
        ...(side === "draft" && { side }),
        secret,
        ...(lock && { lock: JSON.parse(lock), standIn: standInFor("locked", name, hex()) }),
        ...this.#unseal(row),
      };
    });
  }

  #unseal(row: Place & { sealed: string }): { value: string; damaged?: true } {
    try {
      return { value: unseal(this.#key, placeOf(row), row.sealed) };
    } catch {
      return { value: "", damaged: true };
    }
  }
}
