// Makes an API of a pasted server, with its credentials taken out as secrets.

import { StudioError } from "@/lib/base/errors";
import { isCredential } from "@/lib/import/curl/credentials";
import { literal } from "@/lib/import/openapi/values";
import { lockable } from "@/lib/settings/locking";
import { hostOf, normalLock, OWN_HEADERS } from "@/runtime/definition/locks";
import { freeName, variableFor } from "@/runtime/definition/names";
import { MCP_ORIGIN } from "@/runtime/definition/origin";
import type { Api, EnvVariable, Lock } from "@/runtime/definition/types";
import { headerFaults } from "@/runtime/handlers/http/faults";
import type { Pasted } from "./host-config";

export interface NewApi {
  name: string;
  api: Api;
  env: EnvVariable[];
  /** They are by their variables' names. */
  values: Map<string, { value: string; lock?: Lock }>;
  warnings: string[];
}

/** The client sets these itself. */
const CLIENTS_HEADERS = /^(accept|content-type|mcp-session-id|mcp-protocol-version)$/i;

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** A locked value is masked in every answer, so an ordinary id must not be taken for a key. */
const looksLikeKey = (text: string): boolean =>
  text.length >= 24 &&
  !/\s/.test(text) &&
  text.split(/[^a-z\d]+/i).some((run) => run.length >= 16 && /\d/.test(run) && /[a-z]/i.test(run));

export function nameFor({ name, url: { hostname, pathname } }: Pasted): string {
  const labels = /^[\d.]+$|^\[|^localhost$/.test(hostname) ? [] : hostname.split(".");
  const inPath = /^\/mcp\/([a-z0-9-]{1,40})\/?$/.exec(pathname)?.[1];
  const wanted = name ?? inPath ?? labels.find((label) => !/^(mcp|api|www)$/.test(label)) ?? "";
  return /[a-z][\w-]{0,39}/i.exec(wanted.replace(/\W+/g, "-"))?.[0] ?? "mcp";
}

const decoded = (text: string): string => new URLSearchParams(`a=${text.replaceAll("+", "%2B")}`).get("a") as string;

/** `taken` are the names that a new variable must not have. */
export function newApi({ url, headers }: Pasted, name: string, taken: string[], isOwn: boolean): NewApi {
  const made: NewApi = {
    name,
    api: { baseUrl: "", [MCP_ORIGIN]: true } as Api,
    env: [],
    values: new Map(),
    warnings: [],
  };
  const secret = (label: string, value: string, place?: Omit<Lock, "hosts">): string => {
    const variable = freeName(variableFor(`${name}_${label.replace(/^x-/i, "")}`).slice(0, 100), [
      ...taken,
      ...made.values.keys(),
    ]);
    made.env.push({ name: variable, secret: true });
    made.values.set(
      variable,
      place
        ? { value: lockable(`The ${label}`, value), lock: normalLock({ hosts: [hostOf(url.origin)], ...place }) }
        : { value },
    );
    return `{{env.${variable}}}`;
  };
  const path = url.pathname.split("/").map((segment) => {
    const text = decoded(segment);
    if (isOwn || !(looksLikeKey(text) || UUID.test(text) || isCredential("", text, "path"))) return segment;
    made.warnings.push(
      "A part of the URL's path looks like a key. It is kept as a secret, but a path cannot be locked.",
    );
    return secret("path", text);
  });
  const query = url.search
    .slice(1)
    .split("&")
    .filter(Boolean)
    .map((pair) => {
      const [[key, value] = ["", ""]] = new URLSearchParams(pair);
      const isSecret =
        value && (isCredential(key, value, "query") || looksLikeKey(decoded(pair.slice(pair.indexOf("=") + 1))));
      return isSecret ? `${pair.split("=", 1)[0]}=${secret(key, value, { query: key })}` : literal(pair);
    });
  made.api.baseUrl = url.origin + path.join("/") + (query.length > 0 ? `?${query.join("&")}` : "");
  if (url.username || url.password) {
    const [user, password] = [decoded(url.username), decoded(url.password)];
    made.api.auth = password
      ? { type: "basic", username: literal(user), password: secret("password", password, {}) }
      : { type: "basic", username: secret("key", user, {}) };
  }
  for (const [header, value] of headers) {
    const [fault] = headerFaults({ [header]: value }, "");
    if (fault) throw new StudioError("invalid", fault.message);
    if (OWN_HEADERS.test(header) || CLIENTS_HEADERS.test(header) || value === "") continue;
    const [, scheme = "", token = ""] = /^((?:Bearer|Basic|Token) +)?(.*)$/is.exec(value) ?? [];
    if (/^authorization$/i.test(header) && /^bearer/i.test(scheme)) {
      made.api.auth = { type: "bearer", token: secret("token", token, {}) };
      continue;
    }
    const isSecret = isCredential(header, value, "header") || looksLikeKey(value);
    made.api.headers = {
      ...made.api.headers,
      [header]: isSecret ? scheme + secret(header, token, { header }) : literal(value),
    };
  }
  return made;
}

/** The same API, with a personal variable that each person gets by signing in. */
export function withSignIn(made: NewApi, { origin }: URL, taken: string[]): NewApi {
  const name = freeName(variableFor(`${made.name}_token`), [...taken, ...made.values.keys()]);
  const variable: EnvVariable = {
    name,
    description: `Your account at ${made.name}`,
    secret: true,
    personal: { hosts: [hostOf(origin)], oauth: { discover: true } },
  };
  return {
    ...made,
    api: { ...made.api, auth: { type: "bearer", token: `{{env.${name}}}` } },
    env: [...made.env, variable],
  };
}
