import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { type AddressInfo, isIP } from "node:net";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../definition/text";
import { NodeOutlet } from "../../http/node-outlet";
import { REQUEST_TOO_LARGE } from "../../http/parse-post";
import { readBody } from "../../http/read-body";
import { SlowReaders } from "../../http/slow-readers";
import { Endpoint, LOOPBACK_NAMES, refuse, TOKEN_VARIABLE } from "./endpoint";
import { type PackagedServer, report, surviveStrayErrors } from "./server";

export interface ListenOptions {
  host: string;
  port: number;
  allowAnonymous: boolean;
  allowedHosts: string[];
  allowedOrigins: string[];
  timeoutMs: number;
}

async function serve(endpoint: Endpoint, request: IncomingMessage, outlet: NodeOutlet): Promise<void> {
  const { method = "GET" } = request;
  const headers = request.headers as Record<string, string | undefined>;
  const url = URL.parse(`http://${headers.host ?? "localhost"}`);
  if (!url) return refuse(outlet, 400, "The Host header is not a host.");
  const refusal = endpoint.refusal(url, headers);
  if (refusal) return refuse(outlet, ...refusal);
  const read = method === "POST" ? await readBody(request) : undefined;
  if (read === "too_large") return refuse(outlet, 413, REQUEST_TOO_LARGE);
  if (typeof read === "string") return refuse(outlet, 400, "The request was cut short.");
  return endpoint.serve(method, headers, read?.text, outlet);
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
  const endpoint = new Endpoint(packaged, { allowsHost, allowedOrigins, timeoutMs });
  const readers = new SlowReaders(() => report("A client did not read its answer, so its connection was closed."));

  let inFlight = 0;
  const server = createServer((request, response) => {
    if (request.url === "/healthz") return void response.end("ok\n");
    inFlight++;
    response.on("close", () => inFlight--);
    serve(endpoint, request, new NodeOutlet(response, readers, "")).catch((error) => {
      report(endpoint.runtime.mask(`A request failed: ${error}`));
      response.destroy();
    });
  });
  await once(server.listen(port, host), "listening").catch(({ code, message }: NodeJS.ErrnoException) => {
    throw new InputError(
      code === "EADDRINUSE" ? `Port ${port} is already in use. Choose another with --port.` : message,
    );
  });
  surviveStrayErrors(endpoint.runtime);
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, async () => {
      server.close();
      await endpoint.close();
      const deadline = Date.now() + timeoutMs;
      while (inFlight > 0 && Date.now() < deadline) await sleep(20);
      process.exit(0);
    });
  }
  report(`Listening on http://${isIP(host) === 6 ? `[${host}]` : host}:${(server.address() as AddressInfo).port}/mcp`);
}
