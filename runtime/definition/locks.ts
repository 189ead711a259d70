import * as z from "zod";
import { ruled } from "./field-shapes";
import { envNameFault } from "./names";
import type { Api, Auth, Lock } from "./types";

/** What a sandbox gets in place of a locked value. Its groups are the kind and the variable's name. */
export const STAND_IN = /mortise-(locked|personal)-(\w{1,128})-[0-9a-f]{32}/g;

export const standInFor = (kind: "locked" | "personal", name: string, hex: string): string =>
  `mortise-${kind}-${name}-${hex.slice(0, 32)}`;

/** The name of the first variable whose stand-in is in this text. */
export const lockedIn = (text: string): string | undefined =>
  text.includes("mortise-") ? [...text.matchAll(STAND_IN)][0]?.[2] : undefined;

/** The origin that one of a lock's hosts means. */
export function originOf(host: string): string | undefined {
  const text = /^https?:\/\//i.test(host) ? host : `https://${host}`;
  const isPlain = /^https?:\/\/([\p{L}\p{N}_.-]+|\[[\da-f:.]+\])(:\d+)?\/?$/iu.test(text);
  return isPlain && URL.canParse(text) ? new URL(text).origin : undefined;
}

/** An origin as a lock writes it. */
export const hostOf = (origin: string): string => origin.replace(/^https:\/\//, "");

/** One spelling for locks that mean the same. */
export function normalLock({ hosts, header, query }: Lock): Lock {
  const origins = [...new Set(hosts.map((host) => hostOf(originOf(host) ?? host)))].sort();
  return query === undefined
    ? { hosts: origins, header: (header ?? "authorization").toLowerCase() }
    : { hosts: origins, query };
}

export const describeLock = ({ hosts, header = "Authorization", query }: Lock): string =>
  `${query === undefined ? `the ${header} header` : `the query key ${query}`} of requests to ${hosts.join(", ")}`;

/** The studio sets these itself, since they decide where a request goes and how its answer is read. */
export const OWN_HEADERS =
  /^(host|connection|keep-alive|transfer-encoding|content-length|te|trailer|upgrade|expect|accept-encoding)$/i;

const place = {
  hosts: z
    .array(
      ruled((host) =>
        originOf(host)
          ? undefined
          : "Write a host with no path or *, such as api.example.com or http://localhost:8080.",
      ),
    )
    .min(1, "Name a host.")
    .max(20),
  header: ruled((name) =>
    /^[\w!#$%&'*+.^`|~-]{1,128}$/.test(name) && !OWN_HEADERS.test(name)
      ? undefined
      : "A value cannot go in this header.",
  ).optional(),
  query: z.string().min(1).max(128).optional(),
};

const hasOnePlace = ({ header, query }: Lock): boolean => header === undefined || query === undefined;
const ONE_PLACE = 'Give "header" or "query", and not both.';

export const lockShape = z.strictObject(place).refine(hasOnePlace, ONE_PLACE);

export const webUrl = ruled((url) =>
  /^https?:\/\/[^/@{}]+(\/[^#{}]*)?$/i.test(url) && URL.canParse(url)
    ? undefined
    : "Give a whole address that starts with https:// or http://, with no placeholder in it.",
);

const givenShape = z.strictObject({
  discover: z.undefined().optional(),
  authorizeUrl: webUrl,
  tokenUrl: webUrl,
  clientId: z.string(),
  clientSecret: ruled(envNameFault).optional(),
  scope: z.string().optional(),
  resource: z.string().optional(),
});

export const personalShape = z
  .strictObject({
    ...place,
    oauth: z.discriminatedUnion("discover", [givenShape, z.strictObject({ discover: z.literal(true) })]).optional(),
  })
  .refine(hasOnePlace, ONE_PLACE);

/** An access token needs "Bearer " before it. This gives that sign-in for one that would send the variable alone. */
export function asBearer(auth: Auth | undefined, name: string): Auth | undefined {
  const token = `{{env.${name}}}`;
  const isBare =
    auth?.type === "apiKey" && auth.in !== "query" && /^authorization$/i.test(auth.name) && auth.value === token;
  return isBare ? { type: "bearer", token } : undefined;
}

/** The API that has this variable as its bearer token. */
export const apiSignedInBy = (apis: Record<string, Api> | undefined, name: string): Api | undefined =>
  Object.values(apis ?? {}).find(({ auth }) => auth?.type === "bearer" && auth.token.trim() === `{{env.${name}}}`);
