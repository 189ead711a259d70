// One HTTP handler, with its token open, locked and personal.

import { grantFor } from "../support/grants";
import { publishUnlimited } from "../support/load";
import { signedInPerson } from "../support/people";
import { startStudio } from "../support/studio";
import { baseline, inTurns, rate } from "./calls";
import { compared } from "./report";
import { hasWrk, repeater } from "./wrk";

const value = "sk_0123456789abcdef";

function publishRequesting(studio, api, variable) {
  const definition = {
    env: [{ name: "TOKEN", secret: true, ...variable }],
    allowedHosts: [new URL(api.url).host],
    apis: { main: { baseUrl: api.url, auth: { type: "bearer", token: "{{env.TOKEN}}" } } },
    tools: [{ name: "get", handler: { type: "http", api: "main", method: "GET", url: "/" } }],
  };
  return publishUnlimited(studio, definition, { privateNetwork: true, access: "oauth" });
}

export async function publishUnlocked(studio, api) {
  const server = await publishRequesting(studio, api);
  await server.must("PUT", "/env/TOKEN", { value });
  return server;
}

export const requesting = (endpoint) => repeater(endpoint, "tools/call", { name: "get" }, '"structuredContent"');

export async function locks() {
  if (!hasWrk()) return console.log("wrk is not installed, so locked requests are not measured.");
  const [studio, api] = [await startStudio(), await baseline("api.mjs")];
  const lock = { hosts: [api.url] };
  const publish = (variable) => publishRequesting(studio, api, variable);
  try {
    const [open, locked, personal] = [
      await publishUnlocked(studio, api),
      await publish(),
      await publish({ personal: lock }),
    ];
    const person = await signedInPerson(studio, "member");
    await locked.must("PUT", "/env/TOKEN", { value, lock });
    await person.call("PUT", `/me/servers/${personal.name}/env/TOKEN`, { value });
    const endpoints = [open.live, locked.live, await grantFor(studio, personal, person)];
    const callers = await Promise.all(endpoints.map(requesting));
    const [asItIs, ...rates] = await inTurns(callers, rate);
    for (const server of [open, locked, personal])
      if ((await server.must("GET", "/call-stats")).total.errors > 0) throw new Error("Some calls failed.");
    const to = "an unlocked one";
    compared("A request with a locked secret", [rates[0], asItIs], "a second", { least: 0.7, to });
    compared("A request with a personal value", [rates[1], asItIs], "a second", { to });
  } finally {
    await Promise.all([studio.remove(), api.stop()]);
  }
}
