import { once } from "node:events";
import { createServer } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { onTestFinished } from "vitest";

/** An HTTP server of the test's own, which records what reaches it and closes with the test. */
export async function loopbackServer(respond = (_request, response) => response.end("upstream")) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    respond(request, response);
  });
  const seen = { connections: 0 };
  server.on("connection", () => seen.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}`, requests, seen };
}

/** Passes connections on to a port of the test's own. `silence` leaves those that are open with nothing at the far end. */
export async function loopbackRelay(port) {
  const pairs = [];
  const server = createTcpServer({ allowHalfOpen: true }, (near) => {
    const far = connect(port, "127.0.0.1");
    for (const socket of [near, far]) socket.on("error", () => {});
    near.pipe(far).pipe(near);
    pairs.push([near, far]);
    if (relay.silencesNew) relay.silence();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of pairs.flat()) socket.destroy();
  });
  const relay = {
    host: `127.0.0.1:${server.address().port}`,
    silencesNew: false,
    silence() {
      for (const [near, far] of pairs) {
        near.unpipe(far);
        far.unpipe(near).destroy();
      }
    },
  };
  return relay;
}
