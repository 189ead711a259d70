import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Agent, fetch } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { codeTools, createServer } from "../../support/api";
import { modernRequest } from "../../support/clients";
import { freePort } from "../../support/databases";
import { hasNginx, startNginx } from "../../support/nginx";
import { removeDir, startStudio, tempDir } from "../../support/studio";

// Only Linux has a second loopback address to call from.
test.runIf(process.platform === "linux" && hasNginx())(
  "behind the manual's nginx, a call over TLS streams and names its real caller",
  async () => {
    const [dir, port] = [tempDir(), await freePort()];
    onTestFinished(() => removeDir(dir));
    const [cert, key, url] = [join(dir, "cert.pem"), join(dir, "key.pem"), `https://127.0.0.1:${port}`];
    const selfSigned = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1".split(
      " ",
    );
    execFileSync("openssl", [...selfSigned, "-out", cert, "-keyout", key], { stdio: "ignore" });
    const own = `127.0.0.1:${await freePort()}`;
    const studio = await startStudio({
      port: own.split(":")[1],
      env: { MORTISE_URL: url, MORTISE_TRUST_PROXY: "127.0.0.1" },
    });
    onTestFinished(studio.remove);
    onTestFinished(
      await startNginx("running.md", port, {
        "listen 443": `listen 127.0.0.1:${port}`,
        "/etc/ssl/mortise/fullchain.pem": cert,
        "/etc/ssl/mortise/privkey.pem": key,
        "127.0.0.1:3000": own,
      }),
    );

    const tools = codeTools({ wait: "ctx.progress(1, 2, ctx.caller.id); await new Promise(() => {});" });
    const server = await createServer({ url: `http://${own}` }, tools);
    await server.must("PATCH", "/settings", { access: "public" });
    const published = await server.must("POST", "/versions", {});
    expect(published.url).toBe(`${url}/mcp/${server.name}`);

    const dispatcher = new Agent({ connect: { ca: readFileSync(cert) }, localAddress: "127.0.0.5" });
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
