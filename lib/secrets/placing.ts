// Puts locked values into a request, each in its lock's one place and nowhere else.

import type { Credential, LockedRequest } from "@/lib/sandbox/relayed-requests";
import { describeLock, hostOf, OWN_HEADERS, STAND_IN } from "@/runtime/definition/locks";
import { asBytes } from "./spellings";

export type FindCredential = (standIn: string) => Credential | undefined;

/** A request whose stand-ins are all in their places. */
export interface Checked {
  url: URL;
  credentials: Map<string, Credential>;
  fill(values: Map<string, string>): { path: string; headers: string[] };
}

/** What is inside a Basic sign-in, if that is where a header has its stand-in. */
function insideBasic(value: string): string | undefined {
  const inside = /^basic /i.test(value) ? Buffer.from(value.slice(6), "base64").toString("latin1") : "";
  return inside.search(STAND_IN) === -1 ? undefined : inside;
}

function fillHeader(text: string, valueFor: (standIn: string) => string): string {
  const inside = insideBasic(text);
  const filled = (inside ?? text).replace(STAND_IN, (standIn) => asBytes(valueFor(standIn)));
  return inside === undefined ? filled : `Basic ${Buffer.from(filled, "latin1").toString("base64")}`;
}

/** It throws, in words for the author, if a stand-in is out of place or is not this call's. */
export function checkPlaces({ url: address, headers: given }: LockedRequest, find: FindCredential): Checked {
  const url = new URL(address);
  const credentials = new Map<string, Credential>();
  const check = (text: string, where: string, isItsPlace: (lock: Credential["lock"]) => boolean): void => {
    for (const [standIn, kind, name] of text.matchAll(STAND_IN)) {
      const credential = find(standIn);
      if (!credential && kind === "personal")
        throw new Error(
          `This stand-in for ${name} is from another call. Read ctx.env.${name} in each call, and keep no client that holds it.`,
        );
      if (!credential)
        throw new Error(`This stand-in for ${name} is not this server's present one. Read ctx.env.${name} again.`);
      const host = hostOf(url.origin);
      const fault = credential.lock.hosts.includes(host) ? !isItsPlace(credential.lock) && `in ${where}` : `to ${host}`;
      if (fault) throw new Error(`${name} is locked to ${describeLock(credential.lock)}, so it was not sent ${fault}.`);
      credentials.set(standIn, credential);
    }
  };
  check(url.host + url.pathname, "the path", () => false);
  for (const pair of url.search.slice(1).split("&")) {
    const [[key, value] = ["", ""]] = new URLSearchParams(pair);
    check(key, "a query key's name", () => false);
    // Some servers also split a query at a semicolon.
    check(value, `the query key ${key}`, ({ query }) => query === key && !pair.includes(";"));
  }
  const headers = given.filter(([name]) => !OWN_HEADERS.test(name));
  for (const [name, value] of headers)
    check(insideBasic(value) ?? value, `the ${name} header`, ({ header }) => header === name.toLowerCase());
  return {
    url,
    credentials,
    fill(values) {
      const valueFor = (standIn: string): string => values.get(standIn) ?? standIn;
      return {
        path: url.pathname + url.search.replace(STAND_IN, (standIn) => encodeURIComponent(valueFor(standIn))),
        headers: headers.flatMap(([name, value]) => [name, fillHeader(value, valueFor)]),
      };
    },
  };
}
