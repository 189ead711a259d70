import { AsyncLocalStorage } from "node:async_hooks";

/** W3C Trace Context, as a client sent it. */
export interface TraceContext {
  traceparent: string;
  tracestate?: string;
}

/** Version 00, in which an id of zeros is not valid. */
const TRACEPARENT = /^00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/;
const TRACESTATE = /^[\x20-\x7e]{1,512}$/;

/** Anything else is dropped, since it would go into a header of the author's own requests. */
export function traceContextOf(traceparent: unknown, tracestate: unknown): TraceContext | undefined {
  if (typeof traceparent !== "string" || !TRACEPARENT.test(traceparent)) return undefined;
  return typeof tracestate === "string" && TRACESTATE.test(tracestate) ? { traceparent, tracestate } : { traceparent };
}

const current = new AsyncLocalStorage<TraceContext>();
let tracedFetch: typeof fetch | undefined;

function wrapFetch(): void {
  const inner = globalThis.fetch;
  tracedFetch = (input, init) => {
    const context = current.getStore();
    if (!context) return inner(input, init);
    const headers = new Headers(init?.headers ?? (input instanceof Request ? input.headers : undefined));
    if (headers.has("traceparent")) return inner(input, init);
    for (const [name, value] of Object.entries(context)) headers.set(name, value);
    return inner(input, { ...init, headers });
  };
  globalThis.fetch = tracedFetch;
}

/**
 * Each `fetch` of the work carries the context, unless it sets its own. Mortise records no span, so the context goes on
 * unchanged. A program that embeds an export keeps its own `fetch` until a traced call comes, and sees no change then.
 */
export function withTraceContext<T>(context: TraceContext | undefined, work: () => T): T {
  if (!context) return work();
  if (globalThis.fetch !== tracedFetch) wrapFetch();
  return current.run(context, work);
}
