import { readRequestBody } from "@modelcontextprotocol/server";
import { limits } from "../../definition/limits";
import { REQUEST_TOO_LARGE } from "../../http/parse-post";
import { WebOutlet } from "../../http/web-outlet";
import { Endpoint, type HandlerOptions, refuse } from "./endpoint";
import type { PackagedServer } from "./server";

export interface FetchHandler {
  fetch(request: Request): Promise<Response>;
  close(): Promise<void>;
}

/** Serves web-standard requests, at whatever path it is mounted. */
export function createFetchHandler(server: PackagedServer, options: HandlerOptions = {}): FetchHandler {
  const endpoint = new Endpoint(server, options);

  async function serve(request: Request, outlet: WebOutlet): Promise<void> {
    const headers = Object.fromEntries(request.headers);
    const refusal = endpoint.refusal(new URL(request.url), headers);
    if (refusal) return refuse(outlet, ...refusal);
    const read = request.method === "POST" ? await readRequestBody(request, limits.requestBytes) : undefined;
    if (read?.tooLarge) return refuse(outlet, 413, REQUEST_TOO_LARGE);
    return endpoint.serve(request.method, headers, read?.text, outlet);
  }

  return {
    fetch(request) {
      const outlet = new WebOutlet(request.signal);
      // A stream's response is ready long before its serving ends.
      return Promise.race([outlet.response, serve(request, outlet).then(() => outlet.response)]);
    },
    close: () => endpoint.close(),
  };
}
