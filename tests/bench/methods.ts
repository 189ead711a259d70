// Each kind of request, with wrk.

import { exported, installOffline, listening } from "../support/exported";
import { addingTools, publishUnlimited } from "../support/load";
import { removeDir, startStudio } from "../support/studio";
import { baseline, inTurns, rate } from "./calls";
import { compared } from "./report";
import { adding, hasWrk, repeater } from "./wrk";

const { tools, files } = addingTools(50);
const handler = { type: "code", file: "text.ts" };
const DEFINITION = {
  tools,
  files: { ...files, "text.ts": 'export default () => "some text";' },
  resources: [{ name: "text", uri: "a://text", handler }],
  prompts: [{ name: "text", handler }],
};

export async function methods() {
  if (!hasWrk()) return console.log("wrk is not installed, so the kinds of request are not measured.");
  const studio = await startStudio();
  const server = await publishUnlimited(studio, DEFINITION, { callsPerMinute: 1_000_000 });
  const installed = await installOffline(await exported(server, "format=npm"));
  const others = [
    await baseline("hand-written.mjs", 50),
    await baseline("bare.mjs"),
    await listening([installed.command, "--http", "--port", "0"]),
  ];
  try {
    const listing = (endpoint) => repeater(endpoint, "tools/list", {}, "add_49");
    const callers = await Promise.all([
      ...[server.live, ...others].map(adding),
      ...[server.live, others[0]].map(listing),
      repeater(server.live, "resources/read", { uri: "a://text" }, "some text"),
      repeater(server.live, "prompts/get", { name: "text" }, "some text"),
    ]);
    const [call, byHand, bare, packaged, list, listByHand, resource, prompt] = await inTurns(callers, rate);
    if ((await server.must("GET", "/call-stats")).total.errors > 0) throw new Error("Some calls failed.");
    compared("tools/list, 50 tools", [list, listByHand], "a second", { least: 12 });
    compared("An exported package's calls", [packaged, byHand], "a second", { least: 4 });
    compared("resources/read", [resource, call], "a second", { least: 0.9, to: "a tool call" });
    compared("prompts/get", [prompt, call], "a second", { least: 0.9, to: "a tool call" });
    compared("Calls", [call, bare], "a second", { least: 0.25, to: "bare node:http" });
  } finally {
    await Promise.all([studio.remove(), ...others.map(({ stop }) => stop())]);
    removeDir(installed.dir);
  }
}
