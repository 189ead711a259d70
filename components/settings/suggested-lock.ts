import type { EnvValueView } from "@/components/api/types";
import { own } from "@/runtime/definition/json";
import { hostOf } from "@/runtime/definition/locks";
import { type Api, type Definition, type EnvVariable, itemsOf, type Lock } from "@/runtime/definition/types";

/** An importer sets this on a secret, so that its first value is offered a lock. */
export const TO_LOCK = "x-lock";

export const wantsLock = (variable: EnvVariable | undefined): boolean =>
  own(variable as Record<string, unknown> | undefined, TO_LOCK) === true;

type Place = Omit<Lock, "hosts">;
type Use = [place: Place, template: unknown];

const inHeaders = (headers: object = {}): Use[] =>
  Object.entries(headers).map(([header, value]) => [{ header }, value]);
const inQuery = (pairs: Iterable<[string, unknown]>): Use[] =>
  Array.from(pairs, ([query, value]) => [{ query }, value]);
const inUrl = (url: string): Use[] => inQuery(new URLSearchParams(url.split("?")[1]));

function inSignIn({ auth }: Api): Use[] {
  const header = "Authorization";
  if (auth?.type === "bearer") return [[{ header }, auth.token]];
  // A user's name would be masked in every answer, so it is locked only where it is the key.
  if (auth?.type === "basic") return [[{ header }, auth.password?.includes("{{") ? auth.password : auth.username]];
  return auth?.type === "apiKey"
    ? [[auth.in === "query" ? { query: auth.name } : { header: auth.name }, auth.value]]
    : [];
}

/** The lock that fits what the definition does with a variable. There is none if it goes to a path, a body or two places. */
export function suggestedLock(definition: Definition, name: string, values: EnvValueView[] = []): Lock | undefined {
  const [{ apis = {}, env = [], tests: _tests, ...rest }, placeholder] = [definition, `{{env.${name}}}`];
  const filled = (url: string): string =>
    url.replace(
      /\{\{env\.(\w+)\}\}/g,
      (all, each) =>
        values.find((one) => one.name === each && !one.side)?.value ??
        env.find((one) => one.name === each)?.default ??
        all,
    );
  const requests = [
    ...Object.values(apis).map((api) => ({
      url: api.baseUrl,
      uses: [...inSignIn(api), ...inHeaders(api.headers), ...inUrl(api.baseUrl)],
    })),
    ...itemsOf(definition).flatMap(({ item: { handler } }) => {
      if (handler.type !== "http") return [];
      const url = /^https?:/.test(filled(handler.url)) ? handler.url : (own(apis, handler.api ?? "")?.baseUrl ?? "");
      const cookies = Object.values(handler.cookies ?? {}).map((value): Use => [{ header: "Cookie" }, value]);
      return [
        {
          url,
          uses: [
            ...inHeaders(handler.headers),
            ...inQuery(Object.entries(handler.query ?? {})),
            ...inUrl(handler.url),
            ...cookies,
          ],
        },
      ];
    }),
  ];
  const found = requests.flatMap(({ url, uses }) =>
    uses
      .filter(([, template]) => String(template).includes(placeholder))
      .map(([place]) => ({ place, origin: /^https?:\/\/[^/?#{]+(?=[/?#]|$)/i.exec(filled(url))?.[0] ?? "" })),
  );
  const mentions = JSON.stringify([apis, rest]).split(new RegExp(`env\\.${name}\\b`)).length - 1;
  const places = new Set(found.map(({ place }) => JSON.stringify(place).toLowerCase()));
  if (places.size !== 1 || mentions > found.length || !found.every(({ origin }) => URL.canParse(origin)))
    return undefined;
  return { hosts: [...new Set(found.map(({ origin }) => hostOf(new URL(origin).origin)))], ...found[0]?.place };
}
