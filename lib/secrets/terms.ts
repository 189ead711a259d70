import { createHash } from "node:crypto";
import type { StoredEnv } from "@/lib/settings/env-values";
import { type Issue, pointer } from "@/runtime/definition/json";
import { hostOf, normalLock } from "@/runtime/definition/locks";
import {
  type Definition,
  type EnvVariable,
  givenOAuth,
  isDiscovered,
  type Lock,
  type Personal,
  type PersonalOAuth,
} from "@/runtime/definition/types";

export type PersonalVariable = EnvVariable & { personal: Personal };

/** What a person agrees to when they give a value. It is used under no other terms. */
export interface Terms extends Lock {
  tokenUrl?: string;
  clientId?: string;
  scope?: string;
  resource?: string;
  /** The server at those hosts says where people sign in. */
  discover?: true;
}

export const personalIn = (definition: Definition | undefined): PersonalVariable[] =>
  (definition?.env ?? []).filter((variable): variable is PersonalVariable => variable.personal !== undefined);

export function termsOf({ personal }: PersonalVariable): { terms: string; termsHash: string } {
  const { tokenUrl, clientId, scope, resource } = givenOAuth(personal) ?? {};
  const discover = isDiscovered(personal) || undefined;
  const terms = JSON.stringify({
    ...normalLock(personal),
    tokenUrl,
    clientId,
    scope,
    resource,
    discover,
  } satisfies Terms);
  return { terms, termsHash: createHash("sha256").update(terms).digest("base64url") };
}

/** Otherwise an editor could have any secret sent to a token URL of their own. */
export function clientSecretFault({ clientSecret: name, tokenUrl }: PersonalOAuth, env: StoredEnv): string | undefined {
  if (name === undefined) return undefined;
  const [stored, host] = [env.get(name), hostOf(new URL(tokenUrl).origin)];
  if (!stored) return `The client secret ${name} has no value, so nobody can connect.`;
  const lock = stored.locked?.lock;
  if (lock?.hosts.includes(host) && lock.header === "authorization") return undefined;
  return `The client secret ${name} must be locked to the Authorization header at ${host}, or nobody can connect.`;
}

/** The variables that people must connect once `next` has replaced `live`. */
export function changedTerms(live: Definition, next: Definition): Issue[] {
  return personalIn(next).flatMap((variable) => {
    const { name } = variable;
    const [old] = personalIn(live).filter((each) => each.name === name);
    if (old && termsOf(old).terms === termsOf(variable).terms) return [];
    const message = old
      ? `${name} has other hosts or another sign-in now, so each person must connect it again.`
      : `${name} is personal now, so each person must connect it, and keys cannot use what needs it.`;
    return [{ path: pointer("env", next.env?.indexOf(variable) ?? 0), message }];
  });
}
