import type { Platform } from "../../server/call";
import type { StoreBackend } from "../../server/store";
import type { Channel } from "./channel";
import type { StoreReply, StoreRequest } from "./messages";

/** The store as a sandbox reaches it. One request is out at a time, which is all that the studio allows. */
export class RemoteStore {
  readonly #channel: Channel;
  #turn: Promise<unknown> = Promise.resolve();
  #settle: ((reply: StoreReply) => void) | undefined;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  readonly backend: StoreBackend = {
    read: (key) => this.#request({ op: "read", key }),
    write: (entry) => this.#request({ op: "write", entry }),
    remove: (key) => this.#request({ op: "remove", key }),
    page: (prefix, after) => this.#request({ op: "page", prefix, after }),
  };

  readonly claim: Platform["claim"] = (id, forMs) => this.#request({ op: "claim", id, forMs });

  receive(reply: StoreReply): void {
    this.#settle?.(reply);
  }

  async #request<T>(request: StoreRequest): Promise<T> {
    const answered = this.#turn.then(
      () =>
        new Promise<StoreReply>((resolve) => {
          this.#settle = resolve;
          this.#channel.send({ type: "store", request });
        }),
    );
    this.#turn = answered;
    const { value, error } = await answered;
    if (error !== undefined) throw new Error(error);
    return value as T;
  }
}
