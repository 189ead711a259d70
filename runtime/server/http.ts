import { createMcpHandler, isLegacyRequest } from "@modelcontextprotocol/server";
import { isObject } from "../definition/json";
import type { CallInfo } from "./call";
import { LegacyExchanges } from "./legacy-exchanges";
import { createMcpServer } from "./mcp-server";
import type { Runtime } from "./runtime";

export type HttpServe = (request: Request, body: unknown, info: CallInfo) => Promise<Response>;

const methodOf = (body: unknown): string | undefined =>
  isObject(body) && typeof body.method === "string" ? body.method : undefined;

/** Answers POSTs in both protocol eras. Whoever calls it has admitted the caller and been through the Front. */
export function createHttpServe(runtime: Runtime): HttpServe {
  const admitted = new WeakMap<Request, { info: CallInfo; method: string | undefined }>();
  const legacy = new LegacyExchanges();
  const modern = createMcpHandler(
    ({ requestInfo }) => {
      const { info, method } = admitted.get(requestInfo as Request) as { info: CallInfo; method?: string };
      return createMcpServer(runtime, info, method);
    },
    { legacy: "reject" },
  );
  return async (request, body, info) => {
    const method = methodOf(body);
    if (await isLegacyRequest(request, body)) {
      return legacy.serve(request, body, info.session, createMcpServer(runtime, info, method));
    }
    admitted.set(request, { info, method });
    return modern.fetch(request, { parsedBody: body });
  };
}
