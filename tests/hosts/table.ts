// Runs each snippet as Connect shows it, and prints the table that docs/publishing.md has.

import { snippets } from "@/components/connect/snippets";
import { codeTools, createServer } from "../support/api";
import { approveAs } from "../support/grants";
import { signedInPerson } from "../support/people";
import { startStudio } from "../support/studio";
import { HOSTS } from "./hosts";
import { newTerminal } from "./person";

// The studio cannot fetch a client's metadata document from here.
const studio = await startStudio({ env: { MORTISE_CLIENT_METADATA: "off" } });
const member = await signedInPerson(studio, "member");

async function published(access) {
  const server = await createServer(studio, codeTools({ greet: 'return "Hello";' }));
  const { token } = await server.publish();
  await server.must("PATCH", "/settings", { access });
  return { ...server, key: token };
}

async function tried(host, { name, url }, key, signsIn) {
  const terminal = newTerminal(async (link) => fetch(await approveAs(studio, link, member)));
  const snippet = snippets(name, url, key).find((each) => each.host === host.snippet);
  return host.use(terminal, { ...snippet, name, key, signsIn }).finally(terminal.close);
}

function verdict(isRight, word, printed) {
  if (isRight) return word;
  console.error(printed);
  process.exitCode = 1;
  return "FAILED";
}

async function connects(host, ...how) {
  const printed = await tried(host, ...how);
  return verdict(host.works.test(printed), "Works", printed);
}

async function refused(host, ...how) {
  const printed = await tried(host, ...how);
  const told = /not one of this server's|This server (takes|needs) a key/.test(printed);
  return verdict(!host.works.test(printed), told ? "Shows our message" : "Shows its own error", printed);
}

try {
  const [keyed, signed] = [await published("key"), await published("oauth")];
  console.log("| Snippet | With a key | A wrong key | No key | OAuth |\n| --- | --- | --- | --- | --- |");
  for (const host of HOSTS) {
    const row = [
      host.snippet + (host.version ? ` (${host.version})` : ""),
      await connects(host, keyed, keyed.key),
      await refused(host, keyed, "mk_wrong"),
      await refused(host, keyed),
      host.takesOnlyKeys ? "Not run" : await connects(host, signed, undefined, true),
    ];
    console.log(`| ${row.join(" | ")} |`);
  }
} finally {
  await studio.remove();
}
