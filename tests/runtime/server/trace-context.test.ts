import { describe, expect, inject, onTestFinished, test } from "vitest";
import { codeTools, createServer } from "../../support/api";
import { ERAS, modernRequest, post, rpc } from "../../support/clients";
import { exported, listening, unpacked } from "../../support/exported";
import { loopbackServer } from "../../support/loopback";
import { removeDir } from "../../support/studio";

const parent = (digit) => `00-${digit.repeat(32)}-${digit.repeat(16)}-01`;

const HOSTS = {
  hosted: (server) => server.publish(),
  async exported(server) {
    const { dir, command } = unpacked(await exported(server, "format=npm"));
    const endpoint = await listening([command, "--http", "--port", "0"]);
    onTestFinished(() => endpoint.stop().then(() => removeDir(dir)));
    return endpoint;
  },
};

describe.each(Object.keys(HOSTS))("%s", (host) => {
  test("a call's trace context reaches its own upstream requests, and no others", async () => {
    const upstream = await loopbackServer(({ headers }, response) =>
      setTimeout(() => response.end(`<${headers.traceparent} ${headers.tracestate} ${headers.kept}>`), 20),
    );
    const fetching = (args) => `return (await fetch(${args})).text()`;
    const { tools, files } = codeTools({
      code: fetching(`new Request("${upstream.url}", { headers: { kept: "yes" } })`),
      own: fetching(`"${upstream.url}", { headers: { traceparent: "mine" } }`),
    });
    const form = { name: "form", handler: { type: "http", method: "GET", url: upstream.url } };
    const server = await createServer(inject("studio"), {
      tools: [...tools, form],
      files,
      allowedHosts: [upstream.host],
    });
    await server.must("PATCH", "/settings", { privateNetwork: true });
    const endpoint = await HOSTS[host](server);

    for (const era of ERAS) {
      const seen = async (name, headers, _meta) => {
        const params = { name, _meta };
        const [body, own] = era === "modern" ? modernRequest("tools/call", params) : [rpc("tools/call", params)];
        const text = await (await post(endpoint, body, { ...own, ...headers })).text();
        return /<(.*?)>/.exec(text)?.[1] ?? text;
      };
      expect(
        await Promise.all([
          seen("form", { traceparent: parent("1"), tracestate: "a=1" }),
          seen("code", { traceparent: parent("2") }),
          seen("code", { traceparent: parent("3"), tracestate: "a=1" }, { traceparent: parent("4") }),
          seen("code", {}),
          seen("code", { traceparent: parent("0") }, { traceparent: `${parent("5")}\r\nkept: no` }),
          seen("own", { traceparent: parent("6"), tracestate: "a=1" }),
        ]),
      ).toEqual([
        `${parent("1")} a=1 undefined`,
        `${parent("2")} undefined yes`,
        `${parent("4")} undefined yes`,
        "undefined undefined yes",
        "undefined undefined yes",
        "mine undefined undefined",
      ]);
    }
  });
});
