import { expect, onTestFinished, test } from "vitest";
import { listeningClient, newClient } from "../../support/clients";

export function notificationCases(era, transport) {
  test("a listener hears of changed lists, and of the resources that it subscribed to", async () => {
    const { client, heard } = await listeningClient(era, await transport(era), ["files://logo"]);
    onTestFinished(() => client.close());
    await client.callTool({ name: "announce" });
    await expect.poll(() => heard).toEqual(["resources/updated files://logo", "prompts/list_changed"]);
  });

  test("logs arrive at the level that was asked for, with secrets masked", async () => {
    const client = newClient(era);
    const logs = [];
    client.fallbackNotificationHandler = async ({ params }) => logs.push([params.level, params.data]);
    await client.connect(await transport(era));
    onTestFinished(() => client.close());
    if (era === "legacy") await client.setLoggingLevel("info");
    await client.callTool({
      name: "logs",
      ...(era === "modern" && { _meta: { "io.modelcontextprotocol/logLevel": "info" } }),
    });
    expect(logs).toEqual([["error", { token: "[secret]" }]]);
  });
}
