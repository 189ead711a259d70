import type { JsonObject } from "@/runtime/definition/json";
import { hostOf, personalShape } from "@/runtime/definition/locks";
import type { Personal } from "@/runtime/definition/types";
import { objectOf, textOf } from "./values";

/** How each person would sign in, if the scheme has an authorization code flow. The author adds the client id. */
export function personalOf({ flows }: JsonObject, scopes: string[], baseUrl = ""): Personal | undefined {
  const flow = objectOf(objectOf(flows).authorizationCode);
  const given = [textOf(flow.authorizationUrl), textOf(flow.tokenUrl)];
  if (!URL.canParse(baseUrl) || !given.every((url) => url && URL.canParse(url, baseUrl))) return undefined;
  const [authorizeUrl, tokenUrl] = given.map((url) => new URL(url, `${baseUrl}/`).href) as [string, string];
  const oauth = { authorizeUrl, tokenUrl, clientId: "", scope: scopes.join(" ") || undefined };
  const personal = { hosts: [hostOf(new URL(baseUrl).origin)], oauth };
  return personalShape.safeParse(personal).success ? personal : undefined;
}
