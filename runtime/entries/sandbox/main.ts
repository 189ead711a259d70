// This is what boot.ts runs. The author's bundle arrives over the channel only after file access is gone.

import { runTest } from "../../testing/run-test";
import { Channel } from "./channel";
import { type ImportCode, type Loaded, load } from "./load";
import type { Inbound } from "./messages";
import { Relay } from "./relay";
import { RemoteStore } from "./remote-store";
import { warmUp, warmUpSpare } from "./warm-up";

export { warmUp };

/** Resolves when the studio closes the channel, or dies. */
export async function serve(socket: string, importCode: ImportCode): Promise<void> {
  // The studio sends no call before it has heard "ready".
  let server!: Loaded;
  const channel = new Channel(await Deno.connect({ transport: "unix", path: socket }));
  const [store, relay] = [new RemoteStore(channel), new Relay(channel)];
  Deno.permissions.revokeSync({ name: "read" });
  Deno.permissions.revokeSync({ name: "write" });

  await channel.listen((message: Inbound) => {
    // A load must wait for the warm-up, which replaces the network while it runs.
    if (message.type === "warm") return warmUpSpare(message.withSdk);
    if (message.type === "call") server.tasks?.noteCall(message.call, message.info);
    else if (message.type === "ping") server.tasks?.notePing();
    if (message.type === "call") server.calls.serve(message.call, message);
    else if (message.type === "cancel") server.calls.cancel(message.call);
    else if (message.type === "relay") server.calls.dispatcher.relay(message.session, message.body);
    else if (message.type === "ping") channel.send({ type: "pong" });
    else if (message.type === "stored") store.receive(message);
    else if (message.type === "task-reply") server.tasks?.receive(message);
    else if (message.type === "relayed") relay.receive(message);
    else if (message.type === "load")
      void load(message, channel, store, relay, importCode).then((outcome) => {
        if ("type" in outcome) return channel.send(outcome);
        server = outcome;
        channel.send({ type: "ready" });
      });
    else
      void runTest(message.test, { ...server.subject, timeoutMs: message.timeoutMs }).then((result) =>
        channel.send({ type: "tested", result }),
      );
  });
}
