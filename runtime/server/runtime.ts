import { Buffer } from "node:buffer";
import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { BUNDLE_INTERFACE, type BundleModule } from "../bundle/interface";
import { limits, mebibytes } from "../definition/limits";
import { createMask, type Mask, shorten } from "../definition/mask";
import { type Definition, type Item, itemsOf } from "../definition/types";
import { callKey, type Host, type Trace } from "./call";
import { createContext, type Exchange, type HandlerContext } from "./context";
import { withDeadline } from "./deadline";
import { CallFailure, describeFailure } from "./failure";
import { Items } from "./items";

export interface RuntimeOptions {
  definition: Definition;
  bundle: BundleModule;
  env: Record<string, string>;
  /** Values to mask in errors and logs. */
  secrets: string[];
  /** A draft's broken items, by pointer (`/tools/3`), each with the message that a call to it gets. */
  faults?: Record<string, string>;
  host: Host;
}

/** A call that failed. `message` has its secrets masked, and the stack stays behind in the trace. */
export class CallError extends ProtocolError {
  readonly outcome: Trace["outcome"];

  constructor({ outcome, message }: Trace & { message: string }, data?: unknown) {
    const callersFault = outcome === "not_found" || outcome === "invalid_arguments";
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

  constructor({ definition, bundle, env, secrets, faults = {}, host }: RuntimeOptions) {
    if (bundle.bundleInterface !== BUNDLE_INTERFACE) throw new Error("This bundle was built by a newer Mortise.");
    const broken = new Map<Item, string>();
    for (const { list, index, item } of itemsOf(definition)) {
      const fault = faults[`/${list}/${index}`];
      if (fault) broken.set(item, fault);
    }
    this.definition = definition;
    this.items = new Items(definition, bundle, broken);
    this.env = Object.freeze({ ...env });
    this.mask = createMask(secrets);
    this.host = host;
  }

  /** Runs one call under its deadline and reports its trace. It rejects only with a CallError. */
  async call<T extends object>(
    exchange: Exchange,
    work: (context: HandlerContext) => Promise<T>,
    errorData?: unknown,
  ): Promise<T> {
    const { info, request } = exchange;
    const key = callKey(info.exchange, request.id);
    const run = (): Promise<T> =>
      withDeadline(info.timeoutMs, request.signal, (signal) => work(createContext(exchange, signal, this)));
    try {
      const result = await (this.host.around ? this.host.around(key, run) : run());
      const json = JSON.stringify(result);
      if (Buffer.byteLength(json) > limits.resultBytes) {
        throw new CallFailure(
          "invalid_result",
          `The result is larger than the limit of ${mebibytes(limits.resultBytes)}.`,
        );
      }
      const outcome = "isError" in result && result.isError ? "error" : "ok";
      this.host.trace(key, { outcome, result: shorten(this.mask(json), limits.loggedText) });
      return result;
    } catch (error) {
      const trace = describeFailure(error, this.mask);
      this.host.trace(key, trace);
      throw new CallError(trace, errorData);
    }
  }
}
