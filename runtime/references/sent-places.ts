import { own } from "../definition/json";
import { type Api, type Definition, itemsOf, type Lock } from "../definition/types";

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

/** Each header and query key in which APIs and HTTP handlers send a variable. `origin` is empty if it is not known. */
export function sentPlaces(
  definition: Definition,
  name: string,
  valueFor: (variable: string) => string | undefined,
): { place: Place; origin: string }[] {
  const [{ apis = {}, env = [] }, placeholder] = [definition, `{{env.${name}}}`];
  const filled = (url: string): string =>
    url.replace(
      /\{\{env\.(\w+)\}\}/g,
      (all, each) => valueFor(each) ?? env.find((one) => one.name === each)?.default ?? all,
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
  return requests.flatMap(({ url, uses }) =>
    uses
      .filter(([, template]) => String(template).includes(placeholder))
      .map(([place]) => ({ place, origin: /^https?:\/\/[^/?#{]+(?=[/?#]|$)/i.exec(filled(url))?.[0] ?? "" })),
  );
}
