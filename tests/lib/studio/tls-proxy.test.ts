import { Agent, fetch } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { codeTools, createServer } from "../../support/api";
import { modernRequest } from "../../support/clients";
import { freePort } from "../../support/databases";
import { hasNginx, startTlsProxy } from "../../support/nginx";
import { startStudio } from "../../support/studio";

// Only Linux has a second loopback address to call from.
test.runIf(process.platform === "linux" && hasNginx())(
  "behind the manual's nginx, a call over TLS streams and names its real caller",
  async () => {
    const port = await freePort();
    const url = `https://127.0.0.1:${port}`;
    const own = `127.0.0.1:${await freePort()}`;
    const studio = await startStudio({
      port: own.split(":")[1],
      env: { MORTISE_URL: url, MORTISE_TRUST_PROXY: "127.0.0.1" },
    });
    onTestFinished(studio.remove);
    const { ca, stop } = await startTlsProxy(port, own.split(":")[1]);
    onTestFinished(stop);

    const tools = codeTools({ wait: "ctx.progress(1, 2, ctx.caller.id); await new Promise(() => {});" });
    const server = await createServer({ url: `http://${own}` }, tools);
    await server.must("PATCH", "/settings", { access: "public" });
    const published = await server.must("POST", "/versions", {});
    expect(published.url).toBe(`${url}/mcp/${server.name}`);

    const dispatcher = new Agent({ connect: { ca }, localAddress: "127.0.0.5" });
    onTestFinished(() => dispatcher.destroy());
    const params = { name: "wait", arguments: { large: "x".repeat(3_000_000) }, _meta: { progressToken: 1 } };
    const [message, mcp] = modernRequest("tools/call", params);
    const headers = { ...mcp, "content-type": "application/json", accept: "application/json, text/event-stream" };
    const response = await fetch(published.url, { method: "POST", headers, body: JSON.stringify(message), dispatcher });
    const first = String(Buffer.from((await response.body.getReader().read()).value));
    expect(first).toContain('"message":"127.0.0.5"');
    expect(first).not.toContain('"result"');
  },
);
