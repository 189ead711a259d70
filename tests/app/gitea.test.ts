import { randomBytes } from "node:crypto";
import { beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { api, createServer } from "../support/api";
import { httpTransport, newClient } from "../support/clients";
import { exported, stdioTransport, unpacked } from "../support/exported";
import { hasGitea, startGitea } from "../support/gitea";
import { allPages } from "../support/pages";
import { removeDir } from "../support/studio";

const studio = inject("studio");

describe.skipIf(!hasGitea())("tools from Gitea's own description", () => {
  let gitea, server;

  beforeAll(async () => {
    [gitea, server] = [await startGitea(), await createServer(studio)];
    const query = new URLSearchParams({ server: server.name, url: `${gitea.url}/swagger.v1.json`, approve: true });
    const { definition, signIn } = (await api(studio, "POST", `/import/openapi?${query}`)).body;
    expect([signIn, definition.env[0].default]).toEqual(["AuthorizationHeaderToken", `${gitea.url}/api/v1`]);
    await server.save(definition);
    expect((await server.must("GET", "/problems")).problems.filter(({ severity }) => severity === "error")).toEqual([]);

    const [list, upload, attachment] = ["issueListIssues", "issueCreateIssueAttachment", "issueGetIssueAttachment"].map(
      (name) => ({
        ...definition.tools.find((tool) => tool.name === name),
        fixed: { owner: "{{env.OWNER}}", repo: "web" },
      }),
    );
    Object.assign(list.handler, { paging: { type: "link", query: "page" }, select: "[*].number" });
    const download = {
      name: "download",
      handler: { type: "http", api: list.handler.api, method: "GET", url: `${gitea.url}/attachments/{{args.uuid}}` },
    };
    await server.save({
      ...definition,
      env: [...definition.env, { name: "OWNER", default: "team" }],
      tools: [
        list,
        upload,
        attachment,
        { ...download, inputSchema: { type: "object", properties: { uuid: { type: "string" } } } },
      ],
    });
    await server.must("PUT", "/env/API_KEY", { value: gitea.authorization });
    return gitea.stop;
  });

  const places = {
    hosted: async () => httpTransport("modern", await server.publish()),
    async exported() {
      const { dir, command } = unpacked(await exported(server, "packageName=gitea"));
      onTestFinished(() => removeDir(dir));
      return stdioTransport("modern", command, { API_KEY: gitea.authorization });
    },
  };

  test.each(Object.keys(places))(
    "%s, they page through 45 issues, upload an attachment and read it back",
    async (place) => {
      const client = newClient("modern");
      await client.connect(await places[place]());
      onTestFinished(() => client.close());
      const call = (name, args) => client.callTool({ name, arguments: args });
      const pages = await allPages((args) => call("issueListIssues", args), { state: "open" });
      expect([pages.map(({ length }) => length), pages.flat()]).toEqual([
        [20, 20, 5],
        Array.from({ length: 45 }, (_, index) => 45 - index),
      ]);

      const file = {
        name: "übersicht.zip",
        mimeType: "application/zip",
        base64: Buffer.concat([Buffer.from("PK\x03\x04"), randomBytes(100_000)]).toString("base64"),
      };
      const { id } = (await call("issueCreateIssueAttachment", { index: 1, attachment: file })).structuredContent;
      const { name, size, uuid } = (await call("issueGetIssueAttachment", { index: 1, attachment_id: id }))
        .structuredContent;
      expect([name, size, (await call("download", { uuid })).content[0].resource.blob === file.base64]).toEqual([
        file.name,
        100_004,
        true,
      ]);
    },
  );
});
