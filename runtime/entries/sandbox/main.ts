// What boot.ts runs. The author's bundle arrives over the control connection only after file access is gone.

import { isObject } from "../../definition/json";
import type { CallInfo } from "../../server/call";
import { runTest } from "../../testing/run-test";
import { Control } from "./control";
import { type ImportCode, type Loaded, load } from "./load";
import { CALL_HEADER, type Inbound } from "./messages";
import { RemoteStore } from "./remote-store";
import { warmUp } from "./warm-up";

export { warmUp };

/** Resolves when the studio closes the control connection, or dies. */
export async function serve(httpSocket: string, controlSocket: string, importCode: ImportCode): Promise<void> {
  // The gateway sends no request before it has heard "ready".
  let server!: Loaded;
  Deno.serve({ path: httpSocket, onListen() {} }, async (request) => {
    const info: CallInfo = JSON.parse(decodeURIComponent(request.headers.get(CALL_HEADER) as string));
    const body: unknown = await request.json();
    if (info.session) for (const message of [body].flat().filter(isObject)) server.plain.relay(info.session, message);
    return server.http(request, body, info);
  });
  const control = new Control(await Deno.connect({ transport: "unix", path: controlSocket }));
  const store = new RemoteStore(control);
  Deno.permissions.revokeSync({ name: "read" });
  Deno.permissions.revokeSync({ name: "write" });

  await control.listen((message: Inbound) => {
    // Awaited, so that it has put `fetch` back before a load can come.
    if (message.type === "warm") return warmUp();
    if (message.type === "call") void server.plain.serve(message);
    else if (message.type === "cancel") server.plain.cancel(message.call);
    else if (message.type === "ping") control.send({ type: "pong" });
    else if (message.type === "stored") store.receive(message);
    else if (message.type === "load")
      void load(message, control, store, importCode).then((outcome) => {
        if ("type" in outcome) return control.send(outcome);
        server = outcome;
        control.send({ type: "ready" });
      });
    else
      void runTest(message.test, { ...server.subject, timeoutMs: message.timeoutMs }).then((result) =>
        control.send({ type: "tested", result }),
      );
  });
}
