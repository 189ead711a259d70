import { type JsonObject, own } from "@/runtime/definition/json";
import { freeName, variableFor } from "@/runtime/definition/names";
import { InputError } from "@/runtime/definition/text";
import type { Api, Auth, EnvVariable } from "@/runtime/definition/types";
import { givenOAuth } from "@/runtime/definition/types";
import type { Operation } from "./operation";
import { parametersOf } from "./parameters";
import { personalOf } from "./personal-sign-in";
import { summarise } from "./schemas";
import { hostOf } from "./servers";
import { listOf, literal, objectOf, resolve, textOf } from "./values";

/** One way to sign in that a description offers. */
export interface SignInChoice {
  /** The schemes that go together, joined by +. */
  name: string;
  label: string;
  description?: string;
}

/** A key in a cookie has no `Auth` of its own, and is sent as a header. */
type Credential = Exclude<Auth, { type: "apiKey" }> | { type: "apiKey"; name: string; in: string; value: string };

interface SignIn extends SignInChoice {
  schemes: string[];
  credentials: Credential[];
  env: EnvVariable[];
}

export const NONE = "none";

export function labelOf(auth: Credential | Auth | undefined): string {
  if (!auth) return "None";
  if (auth.type === "apiKey") return `Key in the ${auth.in ?? "header"} ${auth.name}`;
  if (auth.type === "clientCredentials") return `OAuth client credentials at ${auth.tokenUrl}`;
  return auth.type === "basic" ? "User and password" : "Bearer token";
}

/** `secret` declares a variable, and gives its placeholder. */
function credentialOf(
  scheme: JsonObject,
  scopes: string[],
  baseUrl: string | undefined,
  secret: (name: string) => string,
): Credential | undefined {
  const { type, name, in: place, flows } = scheme;
  const tokenUrl = textOf(objectOf(objectOf(flows).clientCredentials).tokenUrl);
  if (type === "oauth2" && tokenUrl) {
    const whole = URL.canParse(tokenUrl, baseUrl) ? new URL(tokenUrl, baseUrl && `${baseUrl}/`).href : tokenUrl;
    return {
      type: "clientCredentials",
      tokenUrl: hostOf(whole) ? literal(whole) : `{{env.BASE_URL}}/${literal(tokenUrl.replace(/^\//, ""))}`,
      clientId: secret("CLIENT_ID"),
      clientSecret: secret("CLIENT_SECRET"),
      scope: literal(scopes.join(" ")) || undefined,
    };
  }
  if (type === "oauth2" || type === "openIdConnect" || /^bearer$/i.test(String(scheme.scheme)))
    return { type: "bearer", token: secret("API_TOKEN") };
  if (/^basic$/i.test(String(scheme.scheme)))
    return { type: "basic", username: secret("API_USERNAME"), password: secret("API_PASSWORD") };
  if (type !== "apiKey" || !/^(header|query|cookie)$/.test(String(place)) || !textOf(name)) return undefined;
  return { type: "apiKey", name: textOf(name), in: String(place), value: secret("API_KEY") };
}

const requirementsOf = (document: JsonObject, { fields }: Operation): JsonObject[] =>
  listOf(fields.security ?? document.security).map(objectOf);

/** Whether these schemes are enough for an operation. */
export function accepts(document: JsonObject, operation: Operation, schemes: string[]): boolean {
  const requirements = requirementsOf(document, operation);
  return (
    requirements.length === 0 || requirements.some((each) => Object.keys(each).every((name) => schemes.includes(name)))
  );
}

const placeOf = (credential: Credential): string =>
  credential.type === "apiKey" ? `${credential.in} ${credential.name}`.toLowerCase() : "header authorization";

/** A key in a query ends up in logs, and a password opens more than a token does. */
function preference({ credentials: [first] }: SignIn): number {
  if (first?.type !== "apiKey") return first?.type === "basic" ? 2 : 4;
  return first.in === "header" ? (/^authorization$/i.test(first.name) ? 4 : 3) : first.in === "cookie" ? 1 : 0;
}

/** Every way to sign in that can be sent. The first is the one that serves the most operations, and a header before a query. */
export function signInsOf(
  document: JsonObject,
  operations: Operation[],
  baseUrl: string | undefined,
  warn: (message: string) => void,
): SignIn[] {
  const declared = objectOf(objectOf(document.components).securitySchemes);
  const requirements = operations.flatMap((operation) => requirementsOf(document, operation));
  const used = requirements.map((each) => Object.keys(each).sort()).filter(({ length }) => length > 0);
  const unused = Object.keys(declared).filter((name) => !used.some((names) => names.includes(name)));
  const groups = new Map([...used, ...unused.map((name) => [name])].map((schemes) => [schemes.join("+"), schemes]));
  const scopesOf = (key: string): string[] => [
    ...new Set(requirements.flatMap((each) => listOf(own(each, key)).map(String))),
  ];
  const signIns = [...groups].flatMap(([name, schemes]): SignIn[] => {
    const env: EnvVariable[] = [];
    const found = schemes.map((key) => {
      const scheme = resolve(document, own(declared, key), warn);
      return credentialOf(scheme, scopesOf(key), baseUrl, (usual) => {
        const wanted =
          usual === "API_KEY" && schemes.length > 1 ? variableFor(`API_${key}`).replace(/^API_API/, "API") : usual;
        const variable = freeName(
          wanted.slice(0, 100),
          env.map((each) => each.name),
        );
        env.push({ name: variable, description: summarise(scheme.description, 200), secret: true });
        return `{{env.${variable}}}`;
      });
    });
    const credentials = found
      .filter((each) => each !== undefined)
      .sort((a, b) => Number(a.type === "apiKey") - Number(b.type === "apiKey"));
    if (new Set(credentials.map(placeOf)).size < schemes.length) {
      warn(`Sign-in by ${schemes.join(" and ")} is of a kind that cannot be sent, and was left out.`);
      return [];
    }
    return [
      {
        name,
        label: credentials.map(labelOf).join(", and "),
        description: env[0]?.description,
        schemes,
        credentials,
        env,
      },
    ];
  });
  const served = new Map(
    signIns.map((each) => [each, operations.filter((one) => accepts(document, one, each.schemes)).length]),
  );
  const rank = (each: SignIn): number =>
    (served.get(each) ?? 0) * 20 + (unused.includes(each.name) ? 0 : 10) + preference(each);
  const ofEachPerson = Object.keys(declared).flatMap((key): SignIn[] => {
    const personal = personalOf(
      resolve(document, own(declared, key), () => {}),
      scopesOf(key),
      baseUrl,
    );
    const oauth = givenOAuth(personal);
    if (!personal || !oauth) return [];
    return [
      {
        name: `${key}:personal`,
        label: `Each person signs in at ${new URL(oauth.authorizeUrl).host}`,
        description: "Tools then act as their caller. It needs an OAuth application that you register there.",
        schemes: [key],
        credentials: [{ type: "bearer", token: "{{env.API_TOKEN}}" }],
        env: [{ name: "API_TOKEN", secret: true, personal }],
      },
    ];
  });
  return [
    ...signIns.sort((a, b) => rank(b) - rank(a)),
    ...ofEachPerson,
    { name: NONE, label: labelOf(undefined), schemes: [], credentials: [], env: [] },
  ];
}

export function chooseSignIn(signIns: SignIn[], name: string | undefined): SignIn {
  const chosen = signIns.find((each) => name === undefined || each.name === name);
  if (chosen) return chosen;
  throw new InputError(
    `The description has no sign-in "${name}". It has ${signIns.map((each) => each.name).join(", ")}.`,
  );
}

/** Some descriptions have an Authorization parameter in place of a scheme. Its value is then a secret of the server's. */
function withAuthorization(
  { credentials, env }: SignIn,
  document: JsonObject,
  operations: Operation[],
): Pick<SignIn, "credentials" | "env"> {
  const given = operations
    .flatMap((operation) => parametersOf(document, operation, () => {}))
    .filter((parameter) => `${parameter.in} ${parameter.name}`.toLowerCase() === "header authorization");
  if (given.length === 0 || credentials.map(placeOf).includes("header authorization")) return { credentials, env };
  const about = summarise(given[0]?.description, 200);
  const variable: EnvVariable = {
    name: "API_AUTHORIZATION",
    description: `The whole Authorization header, such as "Bearer …". ${about ?? ""}`.trim(),
    secret: true,
    optional: !given.some(({ required }) => required === true) || undefined,
  };
  const credential = {
    type: "apiKey",
    name: "Authorization",
    in: "header",
    value: `{{env.${variable.name}}}`,
  } as const;
  return { credentials: [...credentials, credential], env: [...env, variable] };
}

/** An API has one `auth`, so any further keys go in its headers or its base URL. `signedIn` are the places that they all fill. */
export function connect(
  signIn: SignIn,
  document: JsonObject,
  operations: Operation[],
): { api: Api; env: EnvVariable[]; signedIn: string[] } {
  const { credentials, env } = withAuthorization(signIn, document, operations);
  const auth = credentials.find((each) => !placeOf(each).startsWith("cookie")) as Auth | undefined;
  const keysIn = (place: string): [string, string][] =>
    credentials.flatMap((each) =>
      each !== auth && each.type === "apiKey" && each.in === place ? [[each.name, each.value]] : [],
    );
  const joined = (place: string, separator: string): string =>
    keysIn(place)
      .map(([name, value]) => `${encodeURIComponent(name)}=${value}`)
      .join(separator);
  const [query, cookie] = [joined("query", "&"), joined("cookie", "; ")];
  const headers = [...keysIn("header"), ...(cookie ? [["Cookie", cookie]] : [])];
  const api = {
    baseUrl: `{{env.BASE_URL}}${query && `?${query}`}`,
    headers: headers.length > 0 ? Object.fromEntries(headers) : undefined,
    auth,
  };
  return { api, env, signedIn: credentials.map(placeOf) };
}
