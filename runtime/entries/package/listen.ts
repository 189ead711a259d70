import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIP } from "node:net";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { limits } from "../../definition/limits";
import { InputError } from "../../definition/text";
import { REFUSED, rpcError } from "../../server/front/rpc";
import { createFetchHandler, LOOPBACK_NAMES, TOKEN_VARIABLE, TOO_LARGE } from "./fetch-handler";
import { type PackagedServer, report, surviveStrayErrors } from "./server";

export interface ListenOptions {
  host: string;
  port: number;
  allowAnonymous: boolean;
  allowedHosts: string[];
  allowedOrigins: string[];
  timeoutMs: number;
}

export async function listen(packaged: PackagedServer, options: ListenOptions): Promise<void> {
  const { host, port, allowAnonymous, allowedHosts, allowedOrigins, timeoutMs } = options;
  const onLoopback = host === "localhost" || host === "::1" || (isIP(host) === 4 && host.startsWith("127."));
  const hasToken = Boolean(process.env[TOKEN_VARIABLE]);
  if (!onLoopback && !hasToken && !allowAnonymous) {
    throw new InputError(
      `Anyone who can reach ${host} could use this server. Set ${TOKEN_VARIABLE}, or pass --allow-anonymous.`,
    );
  }
  const names = [...LOOPBACK_NAMES, host, ...allowedHosts].map((name) =>
    name.toLowerCase().replace(/^([^:]*):\d+$/, "$1"),
  );
  // DNS rebinding needs a name, and cannot bring a token. A container cannot know the names that it is reached by.
  const allowsHost = (hostname: string): boolean =>
    names.includes(hostname) ||
    (!onLoopback && (isIP(hostname.replace(/^\[|\]$/g, "")) > 0 || (hasToken && allowedHosts.length === 0)));
  const handler = createFetchHandler(packaged, { allowsHost, allowedOrigins, timeoutMs });
  const serve = toNodeHandler(handler);

  let inFlight = 0;
  const server = createServer((request, response) => {
    if (request.url === "/healthz") return void response.end("ok\n");
    // The SDK would close the connection, and a client that is still sending would never read why.
    if (Number(request.headers["content-length"]) > limits.requestBytes)
      return void response
        .writeHead(413, { "content-type": "application/json" })
        .end(JSON.stringify(rpcError(REFUSED, TOO_LARGE)));
    inFlight++;
    response.once("close", () => inFlight--);
    void serve(request, response);
  });
  await once(server.listen(port, host), "listening").catch(({ code, message }: NodeJS.ErrnoException) => {
    throw new InputError(
      code === "EADDRINUSE" ? `Port ${port} is already in use. Choose another with --port.` : message,
    );
  });
  surviveStrayErrors(handler.runtime);
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, async () => {
      server.close();
      await handler.close();
      const deadline = Date.now() + timeoutMs;
      while (inFlight > 0 && Date.now() < deadline) await sleep(20);
      process.exit(0);
    });
  }
  report(`Listening on http://${isIP(host) === 6 ? `[${host}]` : host}:${(server.address() as AddressInfo).port}/mcp`);
}
