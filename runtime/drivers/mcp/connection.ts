import { randomUUID } from "node:crypto";
import {
  Client,
  isInputRequiredResult,
  LOG_LEVEL_META_KEY,
  type PriorDiscovery,
  ProtocolError,
  SdkHttpError,
} from "@modelcontextprotocol/client";
import type { JsonObject } from "../../definition/json";
import { limits } from "../../definition/limits";
import type { Asked, McpCall, McpReply } from "../../handlers/mcp/driver";
import type { Question } from "../../server/questions/question";
import { CLOSED_EARLY, Link } from "./link";
import { listAll } from "./listing";

const QUESTIONS = {
  elicitation: "elicitation/create",
  sampling: "sampling/createMessage",
  roots: "roots/list",
} as const;
const MOST_QUESTIONS = 20;
/** The call's own signal ends it sooner. */
const timeout = 2 * limits.maxTaskMs;

function replyFor(error: unknown): McpReply {
  if ((error as Error).message === CLOSED_EARLY.message) throw error;
  if (error instanceof ProtocolError) return { error: { code: error.code, message: error.message, data: error.data } };
  if (!(error instanceof SdkHttpError)) {
    const isMalformed = error instanceof SyntaxError || (error as Error).name === "ZodError";
    throw isMalformed ? new Error("What it sent is not a JSON-RPC message.") : error;
  }
  const { status, text = "" } = error.data as { status: number; text?: string };
  if (status < 400) return { error: { status, message: "A redirect to another address is not followed." } };
  const said = /"message"\s*:\s*"((?:[^"\\]|\\.)*)"/.exec(text ?? "")?.[1]?.replace(/\\(["\\])/g, "$1");
  return { error: { status, message: said ?? (/^\s*</.test(text) ? "" : String(text ?? "")) } };
}

/** A request that is under way. In the 2025 era it stays so while the caller is asked its questions. */
interface Running {
  controller: AbortController;
  reply: Promise<McpReply>;
  fail(error: unknown): void;
  questions: Map<string, { question: Question; answer(response: unknown): void }>;
  onQuestion?(): void;
}

/** One client of the other server, with its session if it has one. */
export class Connection {
  readonly caller: string;
  call: McpCall;
  prior: PriorDiscovery | undefined;
  isLost = false;
  hadSession = false;
  usedAt = 0;
  /** It is set while a call waits for answers. */
  ticket: string | undefined;
  #client: Client | undefined;
  #link: Link | undefined;
  #running: Running | undefined;

  constructor(call: McpCall, prior: PriorDiscovery | undefined) {
    this.caller = call.caller;
    this.call = call;
    this.prior = prior;
  }

  /** Begins a request, or goes on with the one that asked. */
  async run(call: McpCall): Promise<McpReply> {
    this.call = call;
    const running = this.#running ?? this.#start();
    for (const [key, response] of Object.entries((this.ticket && call.request.inputResponses) || {})) {
      running.questions.get(key)?.answer(response);
      running.questions.delete(key);
    }
    const asked = new Promise<Asked>((resolve) => {
      running.onQuestion = () =>
        resolve({
          inputRequests: Object.fromEntries([...running.questions].map(([key, { question }]) => [key, question])),
          ticket: randomUUID(),
        });
      if (running.questions.size > 0) running.onQuestion();
    });
    const cancel = (): void => this.lose(call.signal.reason);
    call.signal.addEventListener("abort", cancel);
    if (call.signal.aborted) cancel();
    this.ticket = undefined;
    try {
      const reply = await Promise.race([running.reply, asked]);
      if ("ticket" in reply) this.ticket = reply.ticket;
      if ("error" in reply && reply.error.status !== undefined) this.isLost = true;
      return reply;
    } catch (error) {
      this.isLost = true;
      throw error;
    } finally {
      call.signal.removeEventListener("abort", cancel);
      this.usedAt = performance.now();
      if (!this.ticket) this.#running = undefined;
    }
  }

  lose(error?: unknown): void {
    this.isLost = true;
    if (error === undefined) return;
    this.#running?.fail(error);
    this.#running?.controller.abort("The call was cancelled.");
  }

  async close(): Promise<void> {
    this.#running?.controller.abort("The call was cancelled.");
    await this.#link?.end();
    await Promise.allSettled([this.#client?.close(), this.#link?.close()]);
  }

  #start(): Running {
    const running = { controller: new AbortController(), questions: new Map() } as Running;
    this.#running = running;
    running.reply = new Promise((resolve, reject) => {
      running.fail = reject;
      this.#request(running.controller.signal).catch(replyFor).then(resolve, reject);
    });
    // It may fail while nobody waits for it.
    running.reply.catch(() => {});
    return running;
  }

  async #request(signal: AbortSignal): Promise<McpReply> {
    const client = this.#client ?? (await this.#connect(signal));
    const [{ request, inputSchema, meta }, isModern] = [this.call, client.getProtocolEra() === "modern"];
    const { method, params, inputResponses, requestState } = request;
    if (method === "list") return { result: await listAll(client, { signal, timeout }) };
    const _meta = isModern ? { ...meta, [LOG_LEVEL_META_KEY]: "debug" } : meta;
    const sent = { ...params, _meta, inputResponses, requestState };
    const options = {
      signal,
      timeout,
      allowInputRequired: true,
      onprogress: ({ progress, total, message }: { progress: number; total?: number; message?: string }) =>
        this.call.onProgress(progress, total, message),
    };
    const toolDefinition = { name: String(params.name), inputSchema: inputSchema as { type: "object" } };
    const result: JsonObject = await (method === "tools/call"
      ? client.callTool(sent as never, { ...options, toolDefinition })
      : client.request({ method, params: sent }, options));
    if (!isInputRequiredResult(result)) return { result };
    return { inputRequests: (result.inputRequests ?? {}) as Asked["inputRequests"], requestState: result.requestState };
  }

  async #connect(signal: AbortSignal): Promise<Client> {
    const { capabilities } = this.call;
    const client = new Client(
      { name: "mortise", version: "1.0.0" },
      { capabilities: capabilities as object, versionNegotiation: { mode: "auto" } },
    );
    for (const [capability, method] of Object.entries(QUESTIONS))
      if (capability in capabilities)
        client.setRequestHandler(method, ({ params = {} }) => this.#ask({ method, params }) as never);
    client.setNotificationHandler("notifications/message", ({ params: { level, data } }) => {
      if (this.#running) this.call.onLog(level, data);
    });
    const link = new Link(this);
    this.#link = link;
    try {
      await client.connect(link, { signal, timeout, prior: this.prior });
    } catch (error) {
      // Some 2025-era servers fail on a request that comes before their handshake.
      const isRefused = error instanceof SdkHttpError && [401, 403].includes(error.status);
      if (this.prior || this.isLost || isRefused) throw error;
      this.prior = { kind: "legacy" };
      return this.#connect(signal);
    }
    const discover = client.getDiscoverResult();
    this.prior = discover ? { kind: "modern", discover } : { kind: "legacy" };
    this.hadSession = link.sessionId !== undefined;
    this.#client = client;
    await link.listening();
    return client;
  }

  #ask(question: Question): Promise<unknown> {
    const running = this.#running;
    if (!running || this.call.request.method === "list" || running.questions.size >= MOST_QUESTIONS)
      return Promise.reject(new Error("Nobody can be asked now."));
    return new Promise((answer) => {
      running.questions.set(randomUUID(), { question, answer });
      running.onQuestion?.();
    });
  }
}
