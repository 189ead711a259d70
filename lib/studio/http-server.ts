import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import next from "next";
import { CLIENT_IP_HEADER, PATH_HEADER } from "@/lib/auth/address";
import type { Config } from "@/lib/base/config";
import { prepareDataDir } from "@/lib/base/data-dir";
import { isStudioError, StudioError } from "@/lib/base/errors";
import { packageRoot } from "@/lib/base/package-root";
import { explained } from "@/lib/db/faults";
import { VIEW_FRAME_PATH } from "@/lib/views/view-frame";
import { contentPolicy } from "./content-policy";
import { setCurrentStudio } from "./current";
import { openStudio, type Studio } from "./studio";

const SHUTDOWN_GRACE_MS = 30_000;

export interface RunningStudio {
  studio: Studio;
  /** Lets calls in flight finish, then stops the sandboxes and writes the call log out. */
  stop(): Promise<void>;
}

async function listen(server: Server, { host, port }: Config): Promise<number> {
  try {
    await once(server.listen(port, host), "listening");
    return (server.address() as AddressInfo).port;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new StudioError(
      "unavailable",
      code === "EADDRINUSE"
        ? `Port ${port} is already in use, so stop the program that has it or set PORT to another.`
        : `Mortise cannot listen on ${host}:${port} (${message}), so check MORTISE_HOST and PORT.`,
    );
  }
}

function sendError(response: ServerResponse, { status, code, message }: StudioError): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error: { code, message } }));
}

/** Next answers 500 where it is not. */
function isDecodable(path: string): boolean {
  try {
    decodeURIComponent(path);
    return true;
  } catch {
    return false;
  }
}

function router(
  { address, gateway, metrics, log }: Studio,
  pages: (...exchange: Parameters<RequestListener>) => Promise<void>,
  dev: boolean,
): RequestListener {
  return (request: IncomingMessage, response: ServerResponse): void => {
    const path = request.url?.split("?", 1)[0] ?? "";
    const fail = (error: unknown): void => {
      if (isStudioError(error) && !response.headersSent) return sendError(response, error);
      log.error({ err: error, path }, "A request failed");
      if (response.headersSent) response.destroy();
      else sendError(response, explained(error));
    };
    // Before the Host check, because a load balancer and Prometheus ask by address.
    if (path === "/metrics") return void metrics.serve(request, response).catch(fail);
    if (path === "/healthz") return void response.writeHead(200, { "content-type": "text/plain" }).end("ok\n");
    const hostFault = address.hostFault(request.headers.host);
    if (hostFault) return sendError(response, new StudioError("forbidden", hostFault));

    let serving: Promise<void>;
    if (path.startsWith("/mcp/")) {
      serving = gateway.handle(request, response, path);
    } else if (!isDecodable(path)) {
      return sendError(response, new StudioError("bad_request", "The path is not percent-encoded UTF-8."));
    } else {
      request.headers[CLIENT_IP_HEADER] = address.clientIp(request);
      request.headers[PATH_HEADER] = path;
      // Next reads the nonce from the request.
      request.headers["content-security-policy"] = contentPolicy(dev);
      // The frame for views sets a policy of its own.
      if (path !== VIEW_FRAME_PATH)
        response.setHeader("content-security-policy", request.headers["content-security-policy"]);
      serving = pages(request, response);
    }
    serving.catch(fail);
  };
}

function turnAway(message: string): RequestListener {
  return (_request, response) => {
    response.setHeader("retry-after", "1").setHeader("connection", "close");
    sendError(response, new StudioError("unavailable", message));
  };
}

/** One process for both halves: /mcp/* goes to the gateway and never enters Next. */
export async function startStudio(config: Config, dev: boolean): Promise<RunningStudio> {
  prepareDataDir(config);
  let handle = turnAway("Mortise is starting.");
  // Counted here, because Node takes a connection that has never sent a request for a busy one.
  let inFlight = 0;
  const server = createServer({ keepAliveTimeout: 65_000 }, (request, response) => {
    inFlight++;
    response.on("close", () => inFlight--);
    handle(request, response);
  });
  const port = await listen(server, config);
  const studio = await openStudio(config, port);
  setCurrentStudio(studio);

  const app = next({ dev, dir: packageRoot, hostname: "localhost", port, httpServer: server, quiet: !dev });
  await app.prepare();
  handle = router(studio, app.getRequestHandler(), dev);
  studio.log.info({ url: studio.address.url }, "Mortise started");

  return {
    studio,
    async stop() {
      handle = turnAway("Mortise is stopping.");
      studio.log.info({ inFlight }, "Mortise is stopping");
      server.close();
      await studio.gateway.closeStreams();
      const deadline = Date.now() + SHUTDOWN_GRACE_MS;
      while (inFlight > 0 && Date.now() < deadline) await sleep(20);
      server.closeAllConnections();
      await studio.close();
    },
  };
}
