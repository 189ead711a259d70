import { expect, inject, test } from "vitest";
import { api, createServer } from "../support/api";
import { loopbackServer } from "../support/loopback";

const studio = inject("studio");

test("two editors' changes to a list are both kept, and two to one value are not", async () => {
  const server = await createServer(studio);
  const change = (patch, base) => server.call("PATCH", "/settings", { ...patch, base });
  const seen = { members: ["a", "b"], access: "key" };
  await change(seen);
  await change({ members: ["b"], access: "oauth" }, seen);
  expect((await change({ members: ["a", "b", "c"] }, seen)).body.members).toEqual(["b", "c"]);
  for (const patch of [{ members: null }, { access: "public" }]) expect((await change(patch, seen)).status).toBe(409);
  expect((await change({ members: null })).body).toMatchObject({
    access: "oauth",
    members: null,
    formerMembers: ["b", "c"],
  });
});

/** Approves the address of a description, runs `meanwhile` while that is being downloaded, and gives the import's answer. */
async function slowApproval(server, meanwhile) {
  const site = await loopbackServer(async (_request, response) => {
    await meanwhile();
    response.end(JSON.stringify({ openapi: "3.1.0", info: { title: "Desk" }, paths: { "/a": { get: {} } } }));
  });
  const query = new URLSearchParams({ url: site.url, server: server.name, approve: true });
  return { ...(await api(studio, "POST", `/import/openapi?${query}`)), host: site.host };
}

test("approving a slow download brings back no approval that was withdrawn meanwhile", async () => {
  const server = await createServer(studio, { allowedHosts: ["127.0.0.1:9"] });
  await server.must("PATCH", "/settings", { privateNetwork: true });
  const { status, host } = await slowApproval(server, () =>
    server.must("PATCH", "/settings", { approvedHosts: ["127.0.0.1:7"] }),
  );
  expect([status, (await server.must("GET", "/settings")).approvedHosts]).toEqual([200, ["127.0.0.1:7", host]]);
});

test("a slow approval does not land on a new server of the same name", async () => {
  const server = await createServer(studio);
  const { status } = await slowApproval(server, () => server.must("DELETE", "").then(() => server.save({})));
  const [{ allowedHosts }, { privateNetwork }] = [await server.must("GET", ""), await server.must("GET", "/settings")];
  expect([status, allowedHosts, privateNetwork]).toEqual([404, undefined, false]);
});
