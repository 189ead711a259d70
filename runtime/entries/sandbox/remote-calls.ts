import type { Dispatcher } from "../../dispatch/dispatcher";
import type { McpPost } from "../../dispatch/sink";
import { BusyMap } from "../../server/busy-map";
import type { Channel } from "./channel";

/** Hands the studio's calls to the dispatcher, and sends back all that comes of each. */
export class RemoteCalls {
  readonly dispatcher: Dispatcher;
  readonly #channel: Channel;
  readonly #open = new BusyMap<{ cancel(): void }, number>();

  constructor(dispatcher: Dispatcher, channel: Channel) {
    this.dispatcher = dispatcher;
    this.#channel = channel;
  }

  serve(call: number, post: McpPost): void {
    const channel = this.#channel;
    let ended = false;
    const open = this.dispatcher.dispatch(post, {
      send: (json) => channel.send({ type: "send", call }, json),
      print: (index, line) => channel.send({ type: "console", call, index, ...line }),
      // The reply follows at once, and one write takes both.
      trace: (index, trace) => channel.queue({ type: "trace", call, index, trace }),
      end: ({ status, json, asEvents }) => {
        ended = true;
        this.#open.delete(call);
        channel.send({ type: "end", call, status, asEvents }, json);
        // No further call takes this one's turn until the studio has read the answer.
        return channel.isFull ? channel.drained() : undefined;
      },
    });
    if (!ended) this.#open.set(call, open);
  }

  cancel(call: number): void {
    this.#open.get(call)?.cancel();
  }
}
