import { format } from "node:util";
import { isObject, type JsonObject } from "../definition/json";
import { limits } from "../definition/limits";
import { type Mask, shorten } from "../definition/mask";
import type { Outcome, Trace } from "./call";

/** A call that the runtime itself ends, as opposed to one whose handler threw. */
export class CallFailure extends Error {
  readonly outcome: Outcome;

  constructor(outcome: Outcome, message: string) {
    super(message);
    this.outcome = outcome;
  }
}

/** The sandbox's refusal, in the error or in one of its causes. */
export function blockedHost(error: unknown, depth = 0): string | undefined {
  if (!isObject(error) || depth > 4) return undefined;
  const message = String(error.message);
  const host = /Requires net access to "([^"]+)"/.exec(message)?.[1];
  if (host) return host;
  // node:net, and the libraries on top of it, report the refusal as a failed look-up.
  const name = /^getaddrinfo EPERM (\S+)/.exec(message)?.[1];
  if (name) {
    // That error has no port, but axios adds the request's settings to it.
    const { url, baseURL } = isObject(error.config) ? error.config : ({} as JsonObject);
    const asked = [url, baseURL].map(String).find((text) => URL.canParse(text) && new URL(text).hostname === name);
    return asked ? new URL(asked).host : name;
  }
  return blockedHost(error.cause, depth + 1);
}

function explainBlocked(host: string, ownPorts: readonly number[]): Pick<Trace, "host"> & { message: string } {
  const lead = `The sandbox blocked a connection to ${host}.`;
  const isOwnPort = ownPorts.includes(Number(/:(\d+)$/.exec(host)?.[1]));
  // Without `host`, nobody is offered to allow it.
  if (isOwnPort && /^(([\w.-]+\.)?localhost|(127|0)\.[\d.]+|\[::1?\]):/.test(host))
    return { message: `${lead} That is the port of the studio or of its database, which is always refused.` };
  if (/^(169\.254\.|\[fe80:)/i.test(host)) return { message: `${lead} Link-local addresses are always refused.` };
  const rule = "A server reaches only its allowed hosts, and private addresses only when an admin has approved them.";
  const never = isOwnPort ? " On the studio's own machine, this port is always refused." : "";
  return { message: `${lead} ${rule}${never}`, host };
}

function explain(error: unknown, ownPorts: readonly number[]): Trace & { message: string } {
  if (error instanceof CallFailure) return { outcome: error.outcome, message: error.message };
  if (!(error instanceof Error)) return { outcome: "error", message: format(error) };
  const { stack } = error;
  if (error.name === "BuildError" && "location" in error) {
    return { outcome: "build_error", message: error.message, location: error.location as Trace["location"] };
  }
  if (error instanceof RangeError && /^Array buffer allocation failed/i.test(error.message)) {
    return { outcome: "out_of_memory", message: "The server ran out of memory.", stack };
  }
  const host = blockedHost(error);
  if (host) return { outcome: "blocked_host", stack, ...explainBlocked(host, ownPorts) };
  const reason = error.cause instanceof Error && error.message === "fetch failed" ? `: ${error.cause.message}` : "";
  // Deno's advice to run again with another flag is of no use to an author.
  const message = (String(error.message) || error.name).replace(
    /, run again with the --allow-\w+ flag/,
    ", which a sandbox does not have",
  );
  return { outcome: "error", message: message + reason, stack };
}

/** Whatever was thrown, as a trace that is safe to show. */
export function describeFailure(
  error: unknown,
  mask: Mask,
  ownPorts: readonly number[] = [],
): Trace & { message: string } {
  const { message, stack, host, ...rest } = explain(error, ownPorts);
  const safe = (text: string): string => shorten(mask(text), limits.loggedText);
  // The frames alone, so that a long message cannot push them out. A short secret must not mask their positions.
  const frames = stack
    ?.replace(message, "")
    .split("\n")
    .filter((line) => /^\s+at .*:\d+:\d+\)?$/.test(line))
    .map((line) => line.replace(/^.*(?=\(\w+:\S*$)/, mask));
  return {
    ...rest,
    message: safe(message),
    ...(frames && { stack: shorten(frames.join("\n"), limits.loggedText) }),
    ...(host && { host: safe(host) }),
  };
}
