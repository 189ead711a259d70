import type { OutboundStep } from "./outbound";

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

/** Adds the context to each request that does not set its own. Mortise records no span, so it goes on unchanged. */
export function passingOn(context: TraceContext): OutboundStep {
  return (input, init, next) => {
    const headers = new Headers(init?.headers ?? (input instanceof Request ? input.headers : undefined));
    if (headers.has("traceparent")) return next(input, init);
    for (const [name, value] of Object.entries(context)) headers.set(name, value);
    return next(input, { ...init, headers });
  };
}
