import { expect, inject, onTestFinished, test } from "vitest";
import { standInApi } from "../../runtime/behaviour/stand-in-api";
import { codeTools, createServer } from "../../support/api";
import { httpTransport, newClient, textOf } from "../../support/clients";
import { exported, installOffline, stdioTransport } from "../../support/exported";
import { removeDir } from "../../support/studio";

// These come from the real registry.
const USES = {
  "date-fns": [
    'import { addDays, format } from "date-fns"; import { de } from "date-fns/locale/de";',
    'format(addDays(new Date(2026, 1, 28), 1), "d MMMM", { locale: de })',
    "1 März",
  ],
  zod: ['import { z } from "zod";', 'String(z.object({ n: z.coerce.number() }).parse({ n: "5" }).n)', "5"],
  cheerio: ['import * as cheerio from "cheerio";', 'cheerio.load("<p>a<b>b</b></p>")("b").text()', "b"],
  axios: ['import axios from "axios";', '(await axios.post(url + "/a", { b: 1 })).data.body', '{"b":1}'],
  handlebars: ['import Handlebars from "handlebars";', 'Handlebars.compile("<{{a}}>")({ a: "&" })', "<&amp;>"],
  "@octokit/rest": [
    'import { Octokit } from "@octokit/rest";',
    '(await new Octokit({ baseUrl: url }).repos.get({ owner: "a", repo: "b" })).data.url',
    "/repos/a/b",
  ],
  stripe: [
    'import Stripe from "stripe";',
    '(await new Stripe("sk_test_1", { protocol: "http", host: "127.0.0.1", port: new URL(url).port }).customers.create({ name: "A" })).body',
    "name=A",
  ],
};

const toolFor = (name) => name.replace(/\W/g, "_");

test("popular packages work, hosted and exported", { timeout: 300_000 }, async () => {
  const upstream = await standInApi();
  onTestFinished(upstream.close);
  const server = await createServer(inject("studio"), {
    ...codeTools(
      Object.fromEntries(
        Object.entries(USES).map(([name, [imports, value]]) => [
          toolFor(name),
          `${imports}\nexport default async ({ url }) => ${value};`,
        ]),
      ),
    ),
    dependencies: Object.fromEntries(Object.keys(USES).map((name) => [name, "*"])),
    allowedHosts: [upstream.host],
  });
  await server.must("PATCH", "/settings", { privateNetwork: true });
  expect(await server.problems()).toEqual([]);
  expect(Object.keys((await server.must("GET", "/package-types")).files)).toEqual(
    expect.arrayContaining(["node_modules/date-fns/format.d.ts", "node_modules/@octokit/core/dist-types/index.d.ts"]),
  );
  const { dir, command } = await installOffline(await exported(server, ""));
  onTestFinished(() => removeDir(dir));
  for (const transport of [httpTransport("modern", await server.publish()), stdioTransport("modern", command)]) {
    const client = newClient("modern");
    await client.connect(transport);
    const use = async (name, url = upstream.url) =>
      textOf(await client.callTool({ name: toolFor(name), arguments: { url } }));
    const results = await Promise.all(Object.keys(USES).map((name) => use(name)));
    // Only a sandbox has allowed hosts.
    if (!transport.pid)
      expect(await use("axios", upstream.url.replace("127.0.0.1", "localhost"))).toMatch(
        /sandbox blocked a connection to localhost:\d+/,
      );
    await client.close();
    expect(results).toEqual(Object.values(USES).map(([, , expected]) => expected));
  }
  await server.must("DELETE", "");
});
