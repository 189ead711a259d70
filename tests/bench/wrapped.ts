// A call of another MCP server's tool, through an `mcp` handler and directly.

import { publishAdding, publishUnlimited } from "../support/load";
import { startStudio } from "../support/studio";
import { baseline, inTurns, rate } from "./calls";
import { compared } from "./report";
import { adding, hasWrk } from "./wrk";

export async function wrapped() {
  if (!hasWrk()) return console.log("wrk is not installed, so wrapped calls are not measured.");
  const [studio, handWritten] = [await startStudio(), await baseline("hand-written.mjs", 50)];
  const wrap = async ({ url, token }) => {
    const server = await publishUnlimited(studio, {}, {});
    const { items } = await server.must("POST", "/mcp-apis", { source: url, token, approve: true });
    await server.save({ ...(await server.must("GET", "")), tools: items.map(({ item }) => item) });
    return { ...server, live: await server.publish() };
  };
  try {
    for (const [what, direct, least] of [
      ["the hand-written server", handWritten, 0.5],
      ["the hand-written server with a locked token", { ...handWritten, token: "sk_0123456789abcdef" }, 0.5],
      ["another server of the studio", (await publishAdding(studio, 50)).live, 0.5],
    ]) {
      const server = await wrap(direct);
      const rates = await inTurns([await adding(server.live), await adding(direct)], rate);
      if ((await server.must("GET", "/call-stats")).total.errors > 0) throw new Error("Some calls failed.");
      compared(`A wrapped call of ${what}`, rates, "a second", { least, to: "a direct one" });
    }
  } finally {
    await Promise.all([studio.remove(), handWritten.stop()]);
  }
}
