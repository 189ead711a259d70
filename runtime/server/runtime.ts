import { Buffer } from "node:buffer";
import {
  type InputRequiredResult,
  isInputRequiredResult,
  MissingRequiredClientCapabilityError,
  ProtocolError,
  ProtocolErrorCode,
} from "@modelcontextprotocol/server";
import { BUNDLE_INTERFACE, type BundleModule } from "../bundle/interface";
import { limits, mebibytes } from "../definition/limits";
import { STAND_IN } from "../definition/locks";
import { createMask, MASK, type Mask, shorten } from "../definition/mask";
import { type Definition, type EnvVariable, type Item, itemsOf, modelsConnections } from "../definition/types";
import type { Drivers } from "../handlers/drivers";
import { Upstream } from "../handlers/http/upstream";
import { McpServers } from "../handlers/mcp/servers";
import { Databases } from "../handlers/sql/databases";
import { routeFetch } from "../outbound/outbound";
import { passingOn, traceContextOf } from "../outbound/trace-context";
import type { Platform, RequestWatch, Trace } from "./call";
import { inCallScope } from "./call-scope";
import { createContext, type Exchange, type HandlerContext } from "./context";
import { Cursors } from "./cursors";
import { CallFailure, describeFailure } from "./failure";
import { Items } from "./items";
import { Listings } from "./listings";
import { connecting } from "./personal";
import { type Conversation, converse } from "./questions/conversation";
import { type Round, Unsupported } from "./questions/round";
import { createStore, type StoreFor } from "./store";

export interface RuntimeOptions {
  definition: Definition;
  bundle: BundleModule;
  drivers: Drivers;
  env: Record<string, string>;
  /** Values to mask in errors and logs. */
  secrets: string[];
  /** A draft's broken items, by pointer (`/tools/3`), each with the message that a call to it gets. */
  faults?: Record<string, string>;
  /** 32 bytes in base64, which encrypt the state that a client holds between rounds of questions. */
  stateKey: string;
  /** It is set for a saved test, which has its cursors in a plain form. */
  inTest?: boolean;
  /** It is set for a test whose requests are answered from its recording. */
  isReplayed?: boolean;
  /** The ports on this machine that a sandbox never reaches, so that a refusal can say so. */
  ownPorts?: number[];
  platform: Platform;
}

export interface Call<T> extends Pick<Conversation<T>, "subject" | "detach"> {
  singleUse?: boolean;
  /** In place of the server's time limit. */
  timeoutMs?: number;
  /** The tool that it calls, which may not be called again from within. */
  tool?: string;
  /** The `data` of its JSON-RPC error, if it fails. */
  errorData?: unknown;
  work(context: HandlerContext, round: Round): Promise<T>;
}

/** A call that failed. `message` has its secrets masked, and the stack stays behind in the trace. */
export class CallError extends ProtocolError {
  readonly outcome: Trace["outcome"];

  constructor({ outcome, message }: Trace & { message: string }, data?: unknown) {
    const callersFault = ["not_found", "invalid_arguments", "refused"].includes(outcome);
    super(callersFault ? ProtocolErrorCode.InvalidParams : ProtocolErrorCode.InternalError, message, data);
    this.outcome = outcome;
  }
}

/** One definition, ready to serve. The playground, the hosted endpoint and an export all run this. */
export class Runtime {
  readonly definition: Definition;
  readonly items: Items;
  readonly env: Readonly<Record<string, string>>;
  /** In an export or a replayed test, a personal variable has its value in `env`, and is not among these. */
  readonly personal: EnvVariable[];
  readonly mask: Mask;
  readonly listings: Listings;
  readonly platform: Platform;
  readonly storeFor: StoreFor;
  readonly upstream: Upstream;
  readonly databases: Databases;
  readonly mcpServers: McpServers;
  readonly cursors: Cursors;
  /** How many calls have begun and not ended. */
  openCalls = 0;
  readonly #stateKey: Uint8Array;
  readonly #ownPorts: number[] | undefined;

  constructor({
    definition,
    bundle,
    drivers,
    env,
    secrets,
    faults = {},
    stateKey,
    inTest,
    isReplayed,
    ownPorts,
    platform,
  }: RuntimeOptions) {
    if (bundle.bundleInterface !== BUNDLE_INTERFACE) throw new Error("This bundle was built by a newer Mortise.");
    const broken = new Map<Item, string>();
    for (const { list, index, item } of itemsOf(definition)) {
      const fault = faults[`/${list}/${index}`];
      if (fault) broken.set(item, fault);
    }
    this.definition = definition;
    this.personal = (definition.env ?? []).filter(({ name, personal }) => personal && !Object.hasOwn(env, name));
    const mask = createMask(secrets);
    this.mask = this.personal.length === 0 ? mask : (text) => mask(text).replace(STAND_IN, MASK);
    this.#stateKey = Buffer.from(stateKey, "base64");
    this.cursors = new Cursors(this.#stateKey, inTest);
    this.upstream = new Upstream(definition.apis, this.mask, this.cursors, isReplayed);
    this.databases = new Databases(drivers, modelsConnections(definition));
    this.mcpServers = new McpServers(definition, drivers, this.upstream, this.#stateKey, isReplayed);
    this.items = new Items(definition, bundle, broken, this);
    this.listings = new Listings(definition, broken);
    this.env = Object.freeze({ ...env });
    this.platform = platform;
    this.#ownPorts = ownPorts;
    this.storeFor = createStore(platform.store);
  }

  /** Runs one request and reports its trace. It rejects only with a ProtocolError. */
  async call<T extends object>(
    exchange: Exchange,
    { subject, singleUse = false, timeoutMs = exchange.info.timeoutMs, tool, errorData, work, detach }: Call<T>,
  ): Promise<T | InputRequiredResult> {
    const frame = { chain: tool === undefined ? [] : [tool], prefix: "" };
    const { personal } = exchange.info;
    const run: Conversation<T>["run"] = (round, signal) => {
      const contextFor = (): HandlerContext => createContext(exchange, round, signal, this, frame);
      return personal
        ? connecting(personal, this.platform, round, signal, contextFor, work)
        : work(contextFor(), round);
    };
    const talk = (): Promise<T | InputRequiredResult> =>
      converse({ exchange, subject, singleUse, timeoutMs, run, detach }, this.#stateKey, this.platform);
    const watch = this.platform.watchRequests?.(exchange.info);
    let trace!: Trace;
    this.openCalls++;
    const began = performance.now();
    try {
      const result = await inScope(exchange, watch, talk);
      trace = this.#traceOf(result);
      return exchange.isPersonal && "cacheScope" in result ? { ...result, cacheScope: "private" } : result;
    } catch (error) {
      const failure = describeFailure(error, this.mask, this.#ownPorts);
      trace = failure;
      if (
        (error instanceof Unsupported || error instanceof CallFailure) &&
        "capabilities" in error &&
        exchange.modern
      ) {
        throw new MissingRequiredClientCapabilityError(
          { requiredCapabilities: error.capabilities as never },
          error.message,
        );
      }
      throw new CallError(failure, errorData);
    } finally {
      trace.handlerMs = Math.round((performance.now() - began) * 10) / 10;
      if (exchange.isPersonal) trace.personal = true;
      if (exchange.task) Object.assign(trace, exchange.task);
      const requests = watch?.finish();
      exchange.trace(requests ? { ...trace, ...(await requests) } : trace);
      this.openCalls--;
    }
  }

  /** Ends its connections to databases and to other servers. */
  async close(): Promise<void> {
    await Promise.all([this.databases.close(), this.mcpServers.close()]);
  }

  /** It throws for a result that is too large to send. */
  #traceOf(result: object): Trace {
    const asked = isInputRequiredResult(result);
    const json = JSON.stringify(asked ? result.inputRequests : result);
    if (json.length * 3 > limits.resultBytes && Buffer.byteLength(json) > limits.resultBytes)
      throw new CallFailure(
        "invalid_result",
        `The result is larger than the limit of ${mebibytes(limits.resultBytes)}.`,
      );
    const outcome = asked ? "asked" : "isError" in result && result.isError ? "error" : "ok";
    return { outcome, result: shorten(this.mask(json), limits.loggedText) };
  }
}

/** A call with no steps and no log of its own gets no scope, since on Node a scope slows every promise of the process. */
function inScope<T>({ request, info, print }: Exchange, watch: RequestWatch | undefined, work: () => T): T {
  const watching = watch?.steps ?? [];
  const meta: Record<string, unknown> = request._meta ?? {};
  const traceContext = traceContextOf(meta.traceparent, meta.tracestate) ?? info.traceContext;
  const steps = traceContext ? [passingOn(traceContext), ...watching] : watching;
  if (steps.length === 0 && !print) return work();
  routeFetch();
  return inCallScope({ steps, print, printed: { lines: 0 }, log: watch?.log, personal: info.personal }, work);
}
