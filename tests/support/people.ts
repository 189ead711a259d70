import { api, uniqueName } from "./api";

export const PASSWORD = "a long password";

export const tokenIn = (link) => new URL(link).searchParams.get("token");

/** A request as the studio's own pages send it. */
export const fromPage = ({ url }, method, path, body, headers = {}) =>
  fetch(url + path, {
    method,
    redirect: "manual",
    body: JSON.stringify(body),
    headers: { "content-type": "application/json", origin: url, ...headers },
  });

export const signInAs = (studio, email, password = PASSWORD) =>
  fromPage(studio, "POST", "/api/auth/sign-in/email", { email, password });

export const cookieOf = (response) => response.headers.getSetCookie()[0].split(";")[0];

/** Invites someone, and has them join. */
export async function addPerson(studio, role) {
  const name = `${role}-${uniqueName()}`;
  const email = `${name}@example.com`;
  const token = tokenIn((await api(studio, "POST", "/invitations", { role })).body.url);
  await fromPage(studio, "POST", "/api/join", { token, name, email, password: PASSWORD });
  return (await api(studio, "GET", "/people")).body.people.find((person) => person.email === email);
}

/** The same, signed in and with an API token. */
export async function signedInPerson(studio, role) {
  const person = await addPerson(studio, role);
  const cookie = cookieOf(await signInAs(studio, person.email));
  const made = await (await fromPage(studio, "POST", "/api/v1/me/tokens", { label: "script" }, { cookie })).json();
  const call = (method, path, body) => api(studio, method, path, body, { authorization: `Bearer ${made.token}` });
  return { ...person, cookie, token: made.token, tokenId: made.id, call };
}
