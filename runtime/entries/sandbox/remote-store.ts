import type { Host } from "../../server/call";
import type { StoreBackend } from "../../server/store";
import type { Control } from "./control";
import type { StoreReply, StoreRequest } from "./messages";

/** The store as a sandbox reaches it. One request is out at a time, which is all that the gateway allows. */
export class RemoteStore {
  readonly #control: Control;
  #turn: Promise<unknown> = Promise.resolve();
  #settle: ((reply: StoreReply) => void) | undefined;

  constructor(control: Control) {
    this.#control = control;
  }

  readonly backend: StoreBackend = {
    read: (key) => this.#request({ op: "read", key }),
    write: (entry) => this.#request({ op: "write", entry }),
    remove: (key) => this.#request({ op: "remove", key }),
    page: (prefix, after) => this.#request({ op: "page", prefix, after }),
  };

  readonly claim: Host["claim"] = (id, forMs) => this.#request({ op: "claim", id, forMs });

  receive(reply: StoreReply): void {
    this.#settle?.(reply);
  }

  async #request<T>(request: StoreRequest): Promise<T> {
    const answered = this.#turn.then(
      () =>
        new Promise<StoreReply>((resolve) => {
          this.#settle = resolve;
          this.#control.send({ type: "store", request });
        }),
    );
    this.#turn = answered;
    const { value, error } = await answered;
    if (error !== undefined) throw new Error(error);
    return value as T;
  }
}
