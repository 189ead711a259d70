import { type Actor, audit } from "@/lib/auth/audit";
import { StudioError } from "@/lib/base/errors";
import type { Keyring } from "@/lib/base/keyring";
import { nameReach } from "@/lib/base/network-policy";
import type { Database } from "@/lib/db/database";
import type { StoredProvider } from "@/lib/db/models";
import { serverNameFault } from "@/runtime/definition/names";
import { seal, unseal } from "@/runtime/server/seal";
import type { NewProvider } from "./provider-shape";

const MOST_PROVIDERS = 20;

export type ProviderView = Omit<NewProvider, "key"> & { name: string; hasKey: boolean };

/** All that it takes to ask one model. */
export interface ModelAccess extends Pick<NewProvider, "kind" | "baseUrl" | "key"> {
  provider: string;
  id: string;
}

/** A key opens only for the address that it was entered for. */
const purposeOf = ({ kind, baseUrl }: Pick<StoredProvider, "kind" | "baseUrl">): string => `${kind} ${baseUrl}`;

const viewOf = ({ name, kind, baseUrl, models, sealed }: StoredProvider): ProviderView => ({
  name,
  kind: kind as ProviderView["kind"],
  baseUrl: baseUrl ?? undefined,
  models: JSON.parse(models),
  hasKey: sealed !== null,
});

function addressOf({ kind, baseUrl = "" }: NewProvider): string | null {
  if (!baseUrl.trim() && kind !== "compatible") return null;
  const url = URL.parse(baseUrl.trim());
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash)
    throw new StudioError("invalid", "Give an address such as http://localhost:11434/v1, with no password or query.");
  if (nameReach(url.hostname) === "never")
    throw new StudioError("invalid", `${url.host} is a link-local or metadata address, which is never reached.`);
  // Providers' docs often show the whole endpoint.
  return url.href.replace(/\/+$/, "").replace(/\/(chat\/completions|messages|responses)$/, "");
}

/** The providers that an admin has added. Their keys are never read back. */
export class Providers {
  readonly #db: Database;
  readonly #key: Buffer;

  constructor(db: Database, keyring: Keyring) {
    this.#db = db;
    this.#key = keyring.derive("providers");
  }

  async list(): Promise<ProviderView[]> {
    return (await this.#db.models.providers()).map(viewOf);
  }

  /** Each is written as provider/model. */
  async models(): Promise<string[]> {
    return (await this.list()).flatMap(({ name, models }) => models.map((id) => `${name}/${id}`));
  }

  /** Without a `key`, the stored one stays, unless it would then go somewhere else. */
  put(by: Actor, name: string, given: NewProvider, onlyNew: boolean): Promise<ProviderView> {
    const fault = serverNameFault(name);
    if (fault) throw new StudioError("invalid", `A provider cannot have that name. ${fault}`);
    const [place, key] = [{ kind: given.kind, baseUrl: addressOf(given) }, given.key?.trim()];
    return this.#db.transaction(async (queries) => {
      const all = await queries.models.providers();
      const old = all.find((each) => each.name === name);
      if (old && onlyNew) throw new StudioError("precondition_failed", `There is already a provider named ${name}.`);
      if (!old && all.length >= MOST_PROVIDERS)
        throw new StudioError("invalid", `A studio can have ${MOST_PROVIDERS} providers at most.`);
      if (key === undefined && old?.sealed && purposeOf(old) !== purposeOf(place))
        throw new StudioError("invalid", "The key would go to another address, so enter it again.");
      const sealed = key === undefined ? (old?.sealed ?? null) : key ? seal(this.#key, purposeOf(place), key) : null;
      if (!sealed && given.kind !== "compatible") throw new StudioError("invalid", "This provider needs a key.");
      const row = { name, ...place, models: JSON.stringify([...new Set(given.models)]), sealed };
      await queries.models.putProvider(row);
      await audit(queries, by, "provider.set", `${name} (${place.baseUrl ?? place.kind})`);
      return viewOf(row);
    });
  }

  delete(by: Actor, name: string): Promise<void> {
    return this.#db.transaction(async (queries) => {
      if (!(await queries.models.deleteProvider(name)))
        throw new StudioError("not_found", `There is no provider named ${name}.`);
      await audit(queries, by, "provider.delete", name);
    });
  }

  /** `model` is one of `models()`. */
  async access(model: string): Promise<ModelAccess> {
    const rows = await this.#db.models.providers();
    if (rows.length === 0)
      throw new StudioError("invalid", "No model is set up. An admin adds a provider on the System page.");
    for (const row of rows) {
      const { name: provider, kind, baseUrl, models } = viewOf(row);
      const id = models.find((each) => `${provider}/${each}` === model);
      if (id)
        return {
          provider,
          id,
          kind,
          baseUrl,
          key: row.sealed ? unseal(this.#key, purposeOf(row), row.sealed) : undefined,
        };
    }
    const known = (await this.models()).join(", ");
    throw new StudioError("invalid", `There is no model ${model.slice(0, 250)}. The studio has ${known}.`);
  }
}
