import { Buffer } from "node:buffer";
import {
  type InputRequiredResult,
  isInputRequiredResult,
  MissingRequiredClientCapabilityError,
  ProtocolError,
  ProtocolErrorCode,
} from "@modelcontextprotocol/server";
import { BUNDLE_INTERFACE, type BundleModule } from "../bundle/interface";
import type { Store } from "../definition/authoring";
import { limits, mebibytes } from "../definition/limits";
import { createMask, type Mask, shorten } from "../definition/mask";
import { type Definition, type Item, itemsOf } from "../definition/types";
import { Upstream } from "../handlers/http/upstream";
import { Databases } from "../handlers/sql/databases";
import type { Drivers } from "../handlers/sql/driver";
import { callKey, type Host, type Trace } from "./call";
import { createContext, type Exchange, type HandlerContext } from "./context";
import { CallFailure, describeFailure } from "./failure";
import { Items } from "./items";
import { type Conversation, converse } from "./questions/conversation";
import { Unsupported } from "./questions/round";
import { createStore } from "./store";
import { traceContextOf, withTraceContext } from "./trace-context";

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
  /** The ports on this machine that a sandbox never reaches, so that a refusal can say so. */
  ownPorts?: number[];
  host: Host;
}

export interface Call<T> extends Pick<Conversation<T>, "subject"> {
  singleUse?: boolean;
  /** The `data` of its JSON-RPC error, if it fails. */
  errorData?: unknown;
  work(context: HandlerContext): Promise<T>;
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
  readonly mask: Mask;
  readonly host: Host;
  readonly store: Store;
  readonly upstream: Upstream;
  readonly databases: Databases;
  readonly #stateKey: Uint8Array;
  readonly #ownPorts: number[] | undefined;

  constructor({ definition, bundle, drivers, env, secrets, faults = {}, stateKey, ownPorts, host }: RuntimeOptions) {
    if (bundle.bundleInterface !== BUNDLE_INTERFACE) throw new Error("This bundle was built by a newer Mortise.");
    const broken = new Map<Item, string>();
    for (const { list, index, item } of itemsOf(definition)) {
      const fault = faults[`/${list}/${index}`];
      if (fault) broken.set(item, fault);
    }
    this.definition = definition;
    this.mask = createMask(secrets);
    this.upstream = new Upstream(definition.apis, this.mask);
    this.databases = new Databases(drivers);
    this.items = new Items(definition, bundle, broken, this);
    this.env = Object.freeze({ ...env });
    this.host = host;
    this.#ownPorts = ownPorts;
    this.store = createStore(host.store);
    this.#stateKey = Buffer.from(stateKey, "base64");
  }

  /** Runs one request and reports its trace. It rejects only with a ProtocolError. */
  async call<T extends object>(
    exchange: Exchange,
    { subject, singleUse = false, errorData, work }: Call<T>,
  ): Promise<T | InputRequiredResult> {
    const key = callKey(exchange.info.exchange, exchange.request.id);
    const run: Conversation<T>["run"] = (round, signal) => work(createContext(exchange, round, signal, this));
    const meta: Record<string, unknown> = exchange.request._meta ?? {};
    const traceContext = traceContextOf(meta.traceparent, meta.tracestate) ?? exchange.info.traceContext;
    const talk = (): Promise<T | InputRequiredResult> =>
      withTraceContext(traceContext, () => converse({ exchange, subject, singleUse, run }, this.#stateKey, this.host));
    try {
      const result = await (this.host.around ? this.host.around(key, talk, exchange.info) : talk());
      const asked = isInputRequiredResult(result);
      const json = JSON.stringify(asked ? result.inputRequests : result);
      if (Buffer.byteLength(json) > limits.resultBytes) {
        throw new CallFailure(
          "invalid_result",
          `The result is larger than the limit of ${mebibytes(limits.resultBytes)}.`,
        );
      }
      const outcome = asked ? "asked" : "isError" in result && result.isError ? "error" : "ok";
      this.host.trace(key, { outcome, result: shorten(this.mask(json), limits.loggedText) });
      return result;
    } catch (error) {
      const trace = describeFailure(error, this.mask, this.#ownPorts);
      this.host.trace(key, trace);
      if (error instanceof Unsupported && exchange.modern) {
        throw new MissingRequiredClientCapabilityError(
          { requiredCapabilities: error.capabilities as never },
          error.message,
        );
      }
      throw new CallError(trace, errorData);
    }
  }
}
