import { CLIENT_CAPABILITIES_META_KEY, inputRequired } from "@modelcontextprotocol/server";
import * as z from "zod";
import { issuesError, StudioError } from "@/lib/base/errors";
import type { Definition } from "@/runtime/definition/types";
import { serverFor } from "./services";
import { agentTool, server } from "./tool";

const some = (names: string[] = []): string =>
  (names.slice(0, 20).join(", ") || "none") + (names.length > 20 ? ", and more" : "");

/** What a person who did not make the edits most needs to hear of. */
function* risks(live: Definition | undefined, { allowedHosts = [], tools = [] }: Definition): Generator<string> {
  const hosts = allowedHosts.filter((host) => !live?.allowedHosts?.includes(host));
  if (hosts.length > 0) yield `It can newly reach: ${hosts.join(", ")}.`;
  const asking = live?.tools?.flatMap(({ name, confirm }) => (confirm === undefined ? [] : [name])) ?? [];
  const silent = tools.filter(
    ({ name, aliases = [], confirm }) =>
      confirm === undefined && [name, ...aliases].some((each) => asking.includes(each)),
  );
  if (silent.length > 0) yield `These no longer ask before they run: ${some(silent.map(({ name }) => name))}.`;
}

export const publishTool = agentTool({
  name: "publish",
  description:
    "Makes the draft the live version, which callers then get, once the person has confirmed it. Call it without confirmation first. It refuses a draft with errors, failing tests, missing values or changes that would break callers.",
  effect: "acts",
  inputs: {
    server,
    note: z
      .string()
      .max(2_000)
      .regex(/^[^\0]*$/)
      .optional()
      .describe("What changed"),
    confirmation: z.string().optional().describe("What the first call gave. Send it only after the person has agreed."),
  },
  async run(agent, { server: name, note, confirmation }, { mcpReq }) {
    const { publishing, address, person } = agent;
    const record = await serverFor(agent, name, "edit");
    const { tag, replaces, changed, concerns, warnings } = await publishing.review(record);
    if (concerns.length > 0)
      throw issuesError(
        "needs_force",
        "Nothing was published. Mend these, or ask the person to publish in the studio.",
        concerns,
      );
    // An answer holds only for the draft and the live version that it was given for.
    const key = `publish-${tag.replaceAll('"', "")}-${replaces ?? 0}`;
    const { definition } = await agent.drafts.read(record);
    const live = replaces === null ? undefined : (await agent.versions.content(record, replaces)).definition;
    const what =
      replaces === null
        ? `This is its first version, with the tools: ${some(definition.tools?.map((tool) => tool.name))}.`
        : `It replaces version ${replaces}. Changed: ${some(changed)}.`;
    const message = [
      `Publish ${record.name}?`,
      what,
      ...risks(live, definition),
      ...warnings.slice(0, 10).map((each) => each.message),
    ].join("\n");
    const { elicitation } = Object(Object(mcpReq.envelope)[CLIENT_CAPABILITIES_META_KEY]);
    if (elicitation && (elicitation.form || !elicitation.url)) {
      const answer = mcpReq.inputResponses?.[key];
      const question = {
        method: "elicitation/create",
        params: { message, requestedSchema: { type: "object", properties: {} } },
      } as const;
      if (!answer) return inputRequired({ inputRequests: { [key]: question } });
      if (Object(answer).action !== "accept")
        throw new StudioError("forbidden", "The person did not agree, so nothing was published.");
    } else if (confirmation !== key) {
      const next =
        "Nothing is published yet. Put this question to the person. If they agree, call publish again with this confirmation.";
      return { next, question: message, confirmation: key };
    }
    const { number } = await publishing.publish(record, person, { note, replaces }, { ifMatch: tag });
    const next = `To connect a host, the person opens ${address.url}/servers/${record.name}/connect`;
    return { version: number, url: address.endpoint(record.name), next };
  },
});
