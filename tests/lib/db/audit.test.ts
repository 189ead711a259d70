import { join } from "node:path";
import Sqlite from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { DATABASE_FILE } from "@/lib/base/data-dir";
import { api, codeTools, createServer, uniqueName } from "../../support/api";
import { signedInPerson } from "../../support/people";
import { startStudio } from "../../support/studio";

test("an action whose audit entry cannot be written does not happen", async () => {
  const studio = await startStudio();
  onTestFinished(() => studio.remove());
  const [admin, editor] = [await signedInPerson(studio, "admin"), await signedInPerson(studio, "editor")];
  const server = await createServer(studio, { ...codeTools({ a: "return 1;" }), env: [{ name: "A" }, { name: "B" }] });
  await server.publish();
  const { keyId } = await server.publish();
  await server.must("PUT", "/env/A", { value: "set" });
  const invitation = (await admin.call("POST", "/invitations", { role: "viewer" })).body;

  const db = new Sqlite(join(studio.dataDir, DATABASE_FILE), { timeout: 5_000 });
  onTestFinished(() => db.close());
  db.exec("CREATE TRIGGER refuse BEFORE INSERT ON AuditEntry BEGIN SELECT RAISE(ABORT, 'full'); END");
  const at = `/servers/${server.name}`;
  const reads = [
    "/servers",
    "/people",
    "/invitations",
    ...["/versions", "/keys", "/env", "/settings"].map((path) => at + path),
  ];
  const state = () => Promise.all(reads.map(async (path) => (await api(studio, "GET", path)).body));
  const before = await state();
  const name = uniqueName();
  for (const [method, path, body] of [
    ["PUT", `/servers/${name}`, { format: 1, name }],
    ["POST", `${at}/versions`, { force: true }],
    ["PUT", `${at}/live`, { number: 1 }],
    ["POST", `${at}/keys`, { label: "CI" }],
    ["DELETE", `${at}/keys/${keyId}`],
    ["PUT", `${at}/env/B`, { value: "new" }],
    ["DELETE", `${at}/env/A`],
    ["PATCH", `${at}/settings`, { paused: true }],
    ["DELETE", at],
    ["POST", "/invitations", { role: "admin" }],
    ["DELETE", `/invitations/${invitation.id}`],
    ["PATCH", `/people/${editor.id}`, { role: "admin" }],
    ["DELETE", `/people/${editor.id}`],
  ]) {
    expect([method, path, (await api(studio, method, path, body)).status >= 500]).toEqual([method, path, true]);
    expect(await state()).toEqual(before);
  }
});
