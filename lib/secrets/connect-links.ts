import type { Address } from "@/lib/auth/address";
import type { Keyring } from "@/lib/base/keyring";
import type { ServerRecord } from "@/lib/db/servers";
import { seal, unseal } from "@/runtime/server/seal";

/** The links that send a caller to connect. One signs nobody in, and shows nothing of whom it is for. */
export class ConnectLinks {
  readonly #address: Address;
  readonly #key: Buffer;

  constructor(address: Address, keyring: Keyring) {
    this.#address = address;
    this.#key = keyring.derive("connect-links");
  }

  /** `endpoint` is "live", "draft" or one like "v3". */
  make({ id, name }: ServerRecord, userId: string, endpoint: string): string {
    return `${this.#address.url}/connect/${name}?for=${seal(this.#key, `${id} ${userId}`, endpoint)}`;
  }

  /** Gives the link's endpoint, if it was made for this person. */
  read({ id }: ServerRecord, userId: string, token: string): string | undefined {
    try {
      return unseal(this.#key, `${id} ${userId}`, token);
    } catch {
      return undefined;
    }
  }
}
