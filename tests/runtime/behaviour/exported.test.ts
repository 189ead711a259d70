import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, inject } from "vitest";
import { denoBinary } from "@/lib/sandbox/deno";
import { createServer } from "../../support/api";
import { httpTransport } from "../../support/clients";
import { exported, installOffline, listening, stdioTransport } from "../../support/exported";
import { removeDir } from "../../support/studio";
import { definition, envFor } from "./definition";
import { standInApi } from "./stand-in-api";
import { behaviourSuite } from "./suite";

const token = "a token";
let installed;
let upstream;

beforeAll(async () => {
  upstream = await standInApi();
  installed = await installOffline(
    await exported(await createServer(inject("studio"), definition), "packageName=behaviour"),
  );
});
afterAll(() => {
  upstream.close();
  removeDir(installed.dir);
});

describe("the command, over stdio", () => {
  behaviourSuite({
    transport: (era) =>
      stdioTransport(era, installed.command, {
        ...envFor(upstream),
        MCP_STORE_FILE: join(installed.dir, "stdio.json"),
      }),
    callerType: "local",
  });
});

describe.each([
  ["the command, over HTTP", () => [installed.command, "--http", "--port", "0"]],
  [
    "the fetch handler, on Deno",
    () => {
      const source = `import server from "behaviour";
        addEventListener("unhandledrejection", (event) => event.preventDefault());
        Deno.serve({ hostname: "127.0.0.1", port: 0 }, server.fetch);`;
      writeFileSync(join(installed.dir, "main.js"), source);
      return [denoBinary(), "run", "--allow-all", "--cached-only", "--unstable-no-legacy-abort", "main.js"];
    },
  ],
])("%s", (how, command) => {
  let server;
  beforeAll(async () => {
    const env = {
      ...envFor(upstream),
      MCP_BEARER_TOKEN: token,
      MCP_STORE_FILE: join(installed.dir, how),
      HOME: installed.dir,
      NO_COLOR: "1",
      DENO_NO_UPDATE_CHECK: "1",
    };
    server = await listening(command(), env, { cwd: installed.dir });
  });
  afterAll(() => server.stop());
  behaviourSuite({ transport: (era) => httpTransport(era, { url: server.url, token }), callerType: "local" });
});
