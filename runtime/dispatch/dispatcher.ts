import { isObject } from "../definition/json";
import { innerCall } from "../search/search-tools";
import { BusyMap } from "../server/busy-map";
import type { Session } from "../server/call";
import { runsHandler } from "./methods";
import { OpenPost } from "./open-post";
import { isOrdinary } from "./ordinary-request";
import type { RpcRequest } from "./rpc";
import { SdkPath } from "./sdk-path";
import type { Served } from "./sdk-server";
import { Shortcut } from "./shortcut";
import type { Answer, McpPost, Sink } from "./sink";
import { Turns } from "./turns";

export type Dispatched = Pick<OpenPost, "cancel" | "fail">;

/** Serves one definition. A sandbox, an exported package, a saved test and the gateway's lists all go through this. */
export class Dispatcher {
  readonly served: Served;
  readonly #sdk: Pick<SdkPath, "serve">;
  readonly #shortcut: Shortcut | undefined;
  readonly #turns = new Turns();
  /** The open POSTs of each 2025-era session, which a later POST may cancel or answer. */
  readonly #sessions = new BusyMap<Set<OpenPost>>();
  /** The first page of each list as the SDK worded it, by era and method. */
  readonly #lists = new Map<string, Promise<string | undefined>>();

  /** `sdk` serves what the shortcut does not take. Over stdio, that is the connection's own server. */
  constructor(served: Served, sdk: Pick<SdkPath, "serve"> = new SdkPath(served)) {
    this.served = served;
    this.#sdk = sdk;
    this.#shortcut = served.runtime && new Shortcut(served.runtime);
  }

  /** Serves a POST and tells `sink` all that comes of it. Call `cancel` on the result if the client goes away. */
  dispatch(post: McpPost, sink: Sink): Dispatched {
    const { session, timeoutMs } = post.info;
    const open: OpenPost = new OpenPost(post, sink, () => session && this.#forget(session, open));
    if (session) {
      if (Array.isArray(post.body)) this.relay(session, post.body);
      this.#sessions.set(session.id, (this.#sessions.get(session.id) ?? new Set<OpenPost>()).add(open));
    }
    const start = (): void =>
      void this.#serve(open).catch((error) =>
        open.fail({ outcome: "crashed", message: `The request failed: ${error}` }),
      );
    const call = open.requests.find(({ rpc }) => runsHandler(rpc));
    if (!call) {
      start();
      return open;
    }
    const refuse = (): void => {
      const message = `The server is too busy. The call waited ${timeoutMs / 1000} s for its turn and did not run. Try again in a moment.`;
      open.fail({ outcome: "refused", message });
    };
    open.turn = this.#turns.join({ item: this.#itemOf(call.rpc), mostWaitMs: timeoutMs, start, refuse });
    this.#turns.advance();
    return open;
  }

  /** Passes a 2025-era client's cancellations and replies to the calls that they concern. */
  relay({ id }: Session, body: unknown): void {
    for (const message of [body].flat().filter(isObject))
      for (const open of this.#sessions.get(id) ?? []) open.hear(message);
  }

  async #serve(open: OpenPost): Promise<void> {
    const request = isOrdinary(open.post) ? open.requests[0]?.rpc : undefined;
    if (request && runsHandler(request) && this.#shortcut?.takes(request)) return this.#shortcut.serve(open);
    if (request && !runsHandler(request) && this.served.listings.areShared(open.post.info))
      return this.#list(open, request);
    open.end(await this.#sdk.serve(open));
  }

  /** A whole list is the same for everyone in one era, so the SDK's first answer is given again under each new id. */
  async #list(open: OpenPost, { id, method }: RpcRequest): Promise<void> {
    const asEvents = open.post.info.session !== undefined;
    const key = `${asEvents} ${method}`;
    const known = this.#lists.has(key) && (await this.#lists.get(key));
    if (known)
      return open.end({
        status: 200,
        json: `{"result":${known},"jsonrpc":"2.0","id":${JSON.stringify(id)}}`,
        asEvents,
      });
    const answering = this.#sdk.serve(open);
    // After a publish every client lists at once, and the others wait for this one's answer.
    const resultOf = ({ json }: Answer): string | undefined => json && JSON.stringify(JSON.parse(json).result);
    this.#lists.set(
      key,
      answering.then(resultOf, () => undefined),
    );
    open.end(await answering);
  }

  #itemOf({ method, params }: RpcRequest): unknown {
    const { uri } = params;
    const { name } = (this.served.runtime?.definition.toolSearch && innerCall(params)) || params;
    const catalog = this.served.runtime?.items.catalog;
    if (method === "resources/read") return typeof uri === "string" ? catalog?.findResource(uri)?.resource : undefined;
    return (method === "tools/call" ? catalog?.tools : catalog?.prompts)?.get(name as string);
  }

  #forget({ id }: Session, open: OpenPost): void {
    const posts = this.#sessions.get(id);
    if (posts?.delete(open) && posts.size === 0) this.#sessions.delete(id);
  }
}
