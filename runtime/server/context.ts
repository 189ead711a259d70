import {
  CLIENT_CAPABILITIES_META_KEY,
  DEFAULT_NEGOTIATED_PROTOCOL_VERSION,
  PROTOCOL_VERSION_META_KEY,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type {
  ClientCapabilities,
  Context,
  FormQuestion,
  HttpRequest,
  LoggingLevel,
  Sample,
} from "../definition/authoring";
import type { Mask } from "../definition/mask";
import { requestScope, scopeOf } from "../definition/template";
import type { EnvVariable } from "../definition/types";
import { pathSegment, queryValue } from "../handlers/http/url";
import type { Services } from "../handlers/kind";
import { CALL_INFO, CALL_REQUEST } from "./audience";
import type { CallInfo, ConsoleLine, Platform, Trace } from "./call";
import { callerValue } from "./caller";
import { type Frame, toolCaller } from "./chaining";
import type { Items } from "./items";
import { withPersonal } from "./personal";
import { elicitation, type Question, ROOTS, sampling } from "./questions/question";
import { never, type Round } from "./questions/round";
import { ExactResult } from "./results";
import type { StoreFor } from "./store";

export type HandlerContext = Context<Readonly<Record<string, string>>> & {
  [CALL_INFO]: CallInfo;
  [CALL_REQUEST]: Exchange["request"];
};

export const LOGGING_LEVELS = [
  ...["debug", "info", "notice", "warning"],
  ...["error", "critical", "alert", "emergency"],
] as LoggingLevel[];

type SdkRequest = ServerContext["mcpReq"];

/** One request, with the ways to reach its client and the call log while it runs. */
export interface Exchange {
  client: HandlerContext["client"];
  request: Pick<SdkRequest, "method" | "_meta" | "signal" | "notify" | "log" | "inputResponses" | "requestState"> & {
    /** Asks a 2025-era client, and resolves with its result. */
    send(question: Question, options: { signal: AbortSignal; timeout: number }): Promise<unknown>;
  };
  info: CallInfo;
  trace(trace: Trace): void;
  /** Without it, what the call prints goes to the process's own console. */
  print?(line: ConsoleLine): void;
  /** Revision 2026-07-28 or later. */
  modern: boolean;
  /** The protocol has no way to ask in the middle of a completion. */
  mayAsk: boolean;
  /** The last progress that was sent, which may only increase. */
  progress?: number;
  /** It has used the caller or a personal value. */
  isPersonal?: boolean;
  /** `ctx.startTask()` makes a task of it. */
  mayDetach?: boolean;
  /** What its trace says if it has to do with a task. */
  task?: Pick<Trace, "task"> & { outcome?: "started" };
}

/** Reads the client from a modern request's `_meta`, or from its session, or else from the handshake that `server` saw. */
export function clientOf(meta: object | undefined, info: CallInfo, server?: Server): HandlerContext["client"] {
  const envelope = meta as Record<string, unknown> | undefined;
  return {
    protocolVersion:
      (envelope?.[PROTOCOL_VERSION_META_KEY] as string | undefined) ??
      info.session?.protocolVersion ??
      server?.getNegotiatedProtocolVersion() ??
      DEFAULT_NEGOTIATED_PROTOCOL_VERSION,
    capabilities: (envelope?.[CLIENT_CAPABILITIES_META_KEY] ??
      info.session?.capabilities ??
      server?.getClientCapabilities() ??
      {}) as ClientCapabilities,
  };
}

/** What a running server lends to each context. */
interface Shared extends Pick<HandlerContext, "env">, Pick<Services, "upstream" | "databases"> {
  mask: Mask;
  platform: Platform;
  storeFor: StoreFor;
  items: Items;
  /** The variables whose values come with each call. */
  personal: EnvVariable[];
}

export function createContext(
  exchange: Exchange,
  round: Round,
  signal: AbortSignal,
  shared: Shared,
  frame: Frame,
): HandlerContext {
  const [{ personal, mask, platform, storeFor, upstream, databases, items }, { prefix }] = [shared, frame];
  const { request, info } = exchange;
  const env = personal.length === 0 ? shared.env : withPersonal(shared.env, personal, exchange);
  const requireCaller = ((field, options) =>
    callerValue(exchange, field, options?.orEmpty)) as HandlerContext["requireCaller"];
  const source = { env, requireCaller };
  // Sending fails once the client has gone, which is no fault of the handler's.
  const quietly = (sending: Promise<void>): void => void sending.catch(() => {});
  // The client has already heard what a restarted handler says on its way back to its question.
  const isMuted = (): boolean => signal.aborted || round.over || round.replaying;
  const publish: Platform["publish"] = (event) => void (round.over || platform.publish(event));
  const store = storeFor(signal);
  let callTool: ReturnType<typeof toolCaller> | undefined;
  return {
    env,
    signal,
    caller: info.caller,
    requireCaller,
    client: exchange.client,
    result: (result) => new ExactResult(result),
    progress(progress, total, message) {
      const progressToken = request._meta?.progressToken;
      if (progressToken === undefined || isMuted() || progress <= (exchange.progress ?? Number.NEGATIVE_INFINITY))
        return;
      exchange.progress = progress;
      const params = { progressToken, progress, total, message: message && mask(message) };
      quietly(request.notify({ method: "notifications/progress", params }));
    },
    log(level, data) {
      const severity = LOGGING_LEVELS.indexOf(level);
      if (severity === -1) throw new TypeError(`ctx.log takes a level first: one of ${LOGGING_LEVELS.join(", ")}.`);
      // A session's level is applied here, and a modern request's own level by `request.log`.
      if (severity < LOGGING_LEVELS.indexOf(info.session?.logLevel ?? "debug")) return;
      const json = JSON.stringify(data ?? null, (_key, value) => (typeof value === "string" ? mask(value) : value));
      if (!isMuted()) quietly(request.log(level, JSON.parse(json)));
    },
    elicit: (async (question: FormQuestion) =>
      round.ask(elicitation(question), question.key, prefix)) as HandlerContext["elicit"],
    async sample(given) {
      const asked = typeof given === "string" ? { prompt: given } : given;
      const answer = (await round.ask(sampling(asked), asked.key, prefix)) as unknown as Sample;
      return {
        ...answer,
        text: [answer.content]
          .flat()
          .map((block) => (block.type === "text" ? block.text : ""))
          .join(""),
      };
    },
    roots: (options) => round.ask(ROOTS, options?.key, prefix) as never,
    once: (key: string, work: () => unknown) => round.once(prefix + key, work) as never,
    startTask: async () => (exchange.mayDetach && prefix === "" ? round.detach() : undefined),
    store: {
      get: store.get,
      list: store.list,
      set: (...args) => (round.over ? never() : store.set(...args)),
      update: (...args) => (round.over ? never() : store.update(...args)),
      delete: (key) => (round.over ? never() : store.delete(key)),
    },
    http: {
      request: (given: HttpRequest) =>
        round.over ? never<never>() : (upstream.request(given, requestScope(source), signal) as Promise<never>),
      response: (given) =>
        round.over ? never() : (upstream.response(given, requestScope(source), signal) as Promise<never>),
      segment: pathSegment,
      encode: queryValue,
    },
    call(name, ...[args]) {
      const contextFor = (inner: Frame): HandlerContext => createContext(exchange, round, signal, shared, inner);
      callTool ??= toolCaller({ items, round, contextFor }, frame);
      return round.over ? never() : (callTool(name, args) as Promise<never>);
    },
    sql(connection, query, values, options) {
      if (options?.session) exchange.isPersonal = true;
      return round.over
        ? never()
        : (databases.query({ ...options, connection, query }, values, scopeOf(source), signal) as Promise<never>);
    },
    notify: {
      resourceUpdated: (uri) => publish({ kind: "resource_updated", uri: String(uri) }),
      listChanged(list) {
        if (!["tools", "resources", "prompts"].includes(list)) {
          throw new TypeError('ctx.notify.listChanged takes "tools", "resources" or "prompts".');
        }
        publish({ kind: `${list}_list_changed` });
      },
    },
    // Computed keys stand last, because V8 adds each member that follows one by a slow path.
    [CALL_INFO]: info,
    [CALL_REQUEST]: request,
  };
}
