import { once } from "node:events";
import { createServer } from "node:http";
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
