import { hash, randomBytes, timingSafeEqual } from "node:crypto";

export function newToken(prefix = ""): string {
  return prefix + randomBytes(24).toString("hex");
}

/** Tokens are long and random, so a fast hash is enough. */
export function hashToken(token: string): string {
  return hash("sha256", token);
}

export function sameToken(given: string, expected: string | undefined): boolean {
  return expected !== undefined && timingSafeEqual(Buffer.from(hashToken(given)), Buffer.from(hashToken(expected)));
}

export function bearerToken(authorization: string | null | undefined): string | undefined {
  return /^Bearer +(\S.*)$/i.exec(authorization ?? "")?.[1];
}

/** Every OAuth grant has both: the use of one server, and a refresh token. */
export const SCOPES = ["mcp", "offline_access"];
export const ACCESS_TOKEN_PREFIX = "mo_";
