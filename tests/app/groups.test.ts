import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readNames, writeNames } from "@/components/ui/names";
import { audienceChanges } from "@/lib/releases/audience-changes";
import { groupNameFault } from "@/runtime/definition/names";
import { api, codeTools, createServer } from "../support/api";
import { callOnce, connect, ERAS, post, rpc, textOf } from "../support/clients";
import { grantFor } from "../support/grants";
import { inProcess } from "../support/in-process";
import { fromPage, PASSWORD, signedInPerson, tokenIn } from "../support/people";
import { startStudio } from "../support/studio";

const groups = ["finance"];
const text = { type: "text", text: "Salaries" };
const code = codeTools({
  pay: 'return "Salaries";',
  who: "return ctx.caller;",
  through: 'return ctx.call("old_pay");',
});
const DEFINITION = {
  ...code,
  cache: { ttlMs: 60_000, cacheScope: "public" },
  tools: code.tools.map((tool) => (tool.name === "pay" ? { ...tool, groups, aliases: ["old_pay"] } : tool)),
  resources: [
    { name: "sheet", uri: "pay://sheet", groups, handler: text, cache: { ttlMs: 60_000, cacheScope: "public" } },
    { name: "slip", uriTemplate: "slip://{id}", groups, handler: text, completions: { id: ["Salaries"] } },
  ],
  prompts: [
    { name: "review", groups, handler: { type: "messages", messages: [{ role: "user", text: "Salaries" }] } },
    { name: "embed", handler: { type: "messages", messages: [{ role: "user", resource: "pay://sheet" }] } },
  ],
};
const ROUTES = [
  (client) => client.callTool({ name: "pay" }),
  (client) => client.callTool({ name: "old_pay" }),
  (client) => client.callTool({ name: "through" }),
  (client) => client.readResource({ uri: "pay://sheet" }),
  (client) => client.readResource({ uri: "slip://1" }),
  (client) =>
    client.complete({ ref: { type: "ref/resource", uri: "slip://{id}" }, argument: { name: "id", value: "" } }),
  (client) => client.getPrompt({ name: "review" }),
  (client) => client.getPrompt({ name: "embed" }),
];

let [studio, server, key, insider, outsider] = [];

const change = ({ id }, fields) => api(studio, "PATCH", `/people/${id}`, fields);

/** The names that a caller is listed, and which of the routes to a limited item reach it. */
async function reachOf(endpoint, era = "modern") {
  const client = await connect(era, endpoint);
  const lists = [
    (await client.listTools()).tools,
    (await client.listResources()).resources,
    (await client.listResourceTemplates()).resourceTemplates,
    (await client.listPrompts()).prompts,
  ];
  const answers = await Promise.all(ROUTES.map((route) => route(client).catch(String)));
  await client.close();
  return [
    lists
      .flat()
      .map(({ name }) => name)
      .join(" "),
    answers.map((answer) => Number(JSON.stringify(answer).includes("Salaries"))).join(""),
  ];
}

const [EVERYTHING, NOTHING] = [
  ["pay who through sheet slip review embed", "11111111"],
  ["who through embed", "00000000"],
];

beforeAll(async () => {
  studio = await startStudio();
  server = await createServer(studio, DEFINITION);
  key = await server.publish();
  await server.must("PATCH", "/settings", { access: "oauth" });
  const people = [await signedInPerson(studio, "member"), await signedInPerson(studio, "admin")];
  await change(people[0], { groups: ["staff", "finance"] });
  [insider, outsider] = await Promise.all(
    people.map(async (person) => ({ ...person, grant: await grantFor(studio, server, person) })),
  );
});
afterAll(() => studio.remove());

test.each(ERAS)("a limited item is listed for and reached by its groups alone, in the %s era", async (era) => {
  expect(await reachOf(insider.grant, era)).toEqual(EVERYTHING);
  expect(await reachOf(outsider.grant, era)).toEqual(NOTHING);
  expect(await reachOf(key, era)).toEqual(NOTHING);
});

test("a key gets a limited tool by naming it, and nothing that differs by caller is cached as public", async () => {
  const { key: token } = await server.must("POST", "/keys", { label: "Payroll", tools: ["pay", "through"] });
  expect(await reachOf({ url: server.url, token })).toEqual(["pay through embed", "11100000"]);
  const client = await connect("modern", insider.grant);
  const answers = [
    await client.listTools(),
    await client.listPrompts(),
    await client.readResource({ uri: "pay://sheet" }),
  ];
  expect(answers.map(({ cacheScope }) => cacheScope)).toEqual(Array(3).fill("private"));
  await client.close();
});

test("an export's caller gets every item, and an anonymous one gets none that is limited", async () => {
  const { request } = await inProcess(DEFINITION);
  const pay = (type) => request("tools/call", { name: "pay" }, { caller: { type, id: "a" } });
  expect([textOf(await pay("local")), (await pay("anonymous")).error.message]).toEqual([
    "Salaries",
    "Tool pay not found",
  ]);
});

test("a tool is told only an email that is verified", async () => {
  const caller = async () => (await callOnce(insider.grant, "who")).structuredContent;
  const known = { type: "user", id: insider.id, name: insider.name, groups: ["staff", "finance"] };
  expect(await caller()).toEqual(known);
  expect((await change(insider, { email: outsider.email })).status).toBe(409);
  await change(insider, { email: "Payroll@example.com" });
  expect(await caller()).toEqual({ ...known, email: "payroll@example.com" });
});

test("an invitation that names an email is for that one alone, and verifies it", async () => {
  const token = tokenIn(
    (await api(studio, "POST", "/invitations", { role: "member", email: "New@example.com" })).body.url,
  );
  const join = async (email) =>
    (await fromPage(studio, "POST", "/api/join", { token, name: "New", email, password: PASSWORD })).status;
  expect([await join("other@example.com"), await join("new@Example.com")]).toEqual([403, 204]);
  expect((await api(studio, "GET", "/people")).body.people).toContainEqual(
    expect.objectContaining({ email: "new@example.com", emailVerified: true }),
  );
});

test("OAuth admits the chosen groups and people, and their home pages say so", async () => {
  const admitted = async (settings) => {
    await server.must("PATCH", "/settings", settings);
    const statuses = [insider, outsider].map(async ({ grant, call }) => [
      (await post(grant, rpc("tools/list"))).status,
      (await call("GET", "/me")).body.servers.length,
    ]);
    return (await Promise.all(statuses)).join(" ");
  };
  expect(await admitted({ groups: ["staff"] })).toBe("200,1 403,0");
  expect(await admitted({ members: [outsider.id] })).toBe("200,1 200,1");
  expect(await admitted({ groups: [], members: null })).toBe("403,0 403,0");
  expect(await admitted({ groups: null })).toBe("200,1 200,1");
});

test("a publish or a rollback that opens an item to more people says so", async () => {
  const tool = (name, fields) => ({ name, handler: text, ...fields });
  const own = await createServer(studio, { tools: [tool("pay")] });
  await own.publish();
  const warned = async (next) => {
    await own.must("PUT", "", { format: 1, name: own.name, tools: [next] });
    return (await own.must("POST", "/versions", { force: true })).warnings.map(({ message }) => message);
  };
  expect(await warned(tool("pay", { groups }))).toEqual([
    "The tool pay is now limited to finance, so other people, and keys that do not name it, lose it.",
  ]);
  expect((await own.must("GET", "/versions/1/warnings")).warnings).toMatchObject([
    { message: expect.stringMatching(/now open to everyone/) },
  ]);
  expect(await warned(tool("pay", { groups: [...groups, "staff"] }))).toEqual([
    "The tool pay is now also open to staff.",
  ]);
  expect(await warned(tool("renamed"))).toEqual([
    expect.stringMatching(/^The tool renamed was limited to finance, staff, and is now open/),
  ]);
});

test("any list of groups survives being shown in one field", () => {
  const name = fc.string({ unit: fc.constantFrom(...'a ,"=/é'), maxLength: 8 }).filter((each) => !groupNameFault(each));
  fc.assert(
    fc.property(fc.uniqueArray(name), (names) => void expect(readNames(writeNames(names))).toEqual(names)),
    { seed: 1, numRuns: 300 },
  );
  expect(readNames(' a,b , ,"CN=x, OU=y",a,')).toEqual(["a", "b", "CN=x, OU=y"]);
});

test("a limited item that goes, as an open one comes, is pointed out", () => {
  const [live, next] = [
    codeTools({ pay: { source: "return 1;", groups: ["finance"] } }),
    codeTools({ pay2: "return 1;" }),
  ];
  expect(audienceChanges(live, next).map(({ message }) => message)).toEqual([
    "The tool pay was limited to finance and is gone. pay2 is new, and open to everyone who can call the server.",
  ]);
});
