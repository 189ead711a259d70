import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { modernRequest, post } from "../support/clients";
import { find } from "../support/databases";
import { run } from "../support/exported";
import { removeDir, tempDir } from "../support/studio";

export const hasWrk = () => Boolean(find("wrk"));

/** Sends one request again and again with wrk, which takes less of the cores than a client in Node. The answer must hold `expected`. */
export async function repeater(endpoint, method, params, expected) {
  const [message, own] = modernRequest(method, params);
  if (params.uri) own["mcp-name"] = params.uri;
  const answer = await (await post(endpoint, message, own)).text();
  if (!answer.includes(expected)) throw new Error(`${method} gave ${answer}`);
  const headers = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    ...(endpoint.token && { authorization: `Bearer ${endpoint.token}` }),
    ...own,
  };
  const flags = Object.entries(headers).flatMap(([name, value]) => ["-H", `${name}: ${value}`]);
  return {
    async callsPerSecond(ms) {
      const dir = tempDir();
      const script = join(dir, "post.lua");
      writeFileSync(script, `wrk.method = "POST"\nwrk.body = [==[${JSON.stringify(message)}]==]\n`);
      const args = ["-t1", "-c16", `-d${Math.round(ms / 1000)}s`, "-s", script, ...flags, endpoint.url];
      const { stdout } = await run("wrk", args).finally(() => removeDir(dir));
      if (/Non-2xx|Socket errors/.test(stdout)) throw new Error(stdout);
      return Number(/Requests\/sec:\s+(\S+)/.exec(stdout)[1]);
    },
  };
}

export const adding = (endpoint) =>
  repeater(endpoint, "tools/call", { name: "add_0", arguments: { a: 40, b: 2 } }, '"text":"42"');
