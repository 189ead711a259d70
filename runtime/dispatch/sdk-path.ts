import {
  createMcpHandler,
  isLegacyRequest,
  type JSONRPCMessage,
  type McpHttpHandler,
  type McpServer,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { isObject } from "../definition/json";
import type { OpenPost } from "./open-post";
import { createSdkServer, type Served } from "./sdk-server";
import type { Answer } from "./sink";

const indexOf = ({ requests }: OpenPost, id: unknown): number => requests.findIndex(({ rpc }) => rpc.id === id);

/**
 * Serves a POST with a server that the SDK makes for it alone, in either era, so no process holds a session. The SDK
 * checks the request and words the reply. Notifications, questions and cancelling go through the OpenPost.
 */
export class SdkPath {
  readonly #served: Served;
  readonly #posts = new WeakMap<Request, OpenPost>();
  #modern: McpHttpHandler | undefined;

  constructor(served: Served) {
    this.#served = served;
  }

  async serve(open: OpenPost): Promise<Answer> {
    const { headers, body } = open.post;
    const request = new Request("http://mcp/", { method: "POST", headers });
    if (await isLegacyRequest(request, body)) return this.#serveLegacy(open, request);
    this.#modern ??= createMcpHandler(
      ({ requestInfo }) => this.#serverFor(this.#posts.get(requestInfo as Request) as OpenPost),
      { legacy: "reject" },
    );
    this.#posts.set(request, open);
    const response = await this.#modern.fetch(request, { parsedBody: body });
    return { status: response.status, json: open.requests[0]?.cancelled ? "" : await response.text() };
  }

  #serverFor(open: OpenPost): McpServer {
    const { body, info } = open.post;
    const only = isObject(body) ? String(body.method) : undefined;
    return createSdkServer(this.#served, info, (request) => open.connect(indexOf(open, request.id), request), only);
  }

  /** Each reply of a batch goes out as soon as it is ready, and the last one is the answer. */
  async #serveLegacy(open: OpenPost, request: Request): Promise<Answer> {
    const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await this.#serverFor(open).connect(transport);
    const deliver = transport.onmessage;
    let unanswered = 0;
    // The server lasts for one POST, so a notification or a reply means nothing to it.
    transport.onmessage = (message, extra) => {
      if (!("method" in message && "id" in message)) return;
      unanswered++;
      queueMicrotask(() => deliver?.(message, extra));
    };
    const last = new Promise<string>((resolve) => {
      transport.send = async (reply: JSONRPCMessage) => {
        const json = open.requests[indexOf(open, "id" in reply && reply.id)]?.cancelled ? "" : JSON.stringify(reply);
        if (--unanswered === 0) resolve(json);
        else if (json) open.send(json);
      };
    });
    try {
      const response = await transport.handleRequest(request, { parsedBody: open.post.body });
      if (response.status !== 200) return { status: response.status, json: await response.text() };
      return { status: 200, json: await last, asEvents: true };
    } finally {
      void transport.close();
    }
  }
}
