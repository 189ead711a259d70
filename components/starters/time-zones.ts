import { type Definition, FORMAT } from "@/runtime/definition/types";

export const timeZones: Definition = {
  format: FORMAT,
  name: "time-zones",
  version: "1.0.0",
  title: "Time zones",
  description: "Plan meetings for a team that is spread around the world.",
  env: [{ name: "WORKING_HOURS", description: "When meetings may be held", default: "09:00 to 17:00" }],
  tools: [
    {
      name: "local_time",
      description: "Tell what the clock shows in a time zone, now or at a given moment.",
      inputSchema: {
        type: "object",
        properties: {
          zone: { type: "string", description: "An IANA name, such as Asia/Tokyo", default: "Europe/Lisbon" },
          moment: { type: "string", format: "date-time", description: "Defaults to the current time" },
        },
      },
      annotations: { readOnlyHint: true },
      handler: { type: "code", file: "tools/local_time.ts" },
    },
  ],
  resources: [
    {
      name: "meeting_rules",
      uri: "time://rules",
      mimeType: "text/markdown",
      handler: {
        type: "text",
        text: "# Meeting rules\n\nMeet only from {{env.WORKING_HOURS}}, in everyone's own zone.\n",
      },
    },
    {
      name: "zones_in_region",
      description: "The time zones of a region, such as Europe.",
      uriTemplate: "time://zones/{region}",
      mimeType: "application/json",
      handler: { type: "code", file: "resources/zones_in_region.ts" },
    },
  ],
  prompts: [
    {
      name: "plan_meeting",
      description: "Find a time that suits everyone.",
      arguments: [
        { name: "cities", description: "Where the people are", required: true },
        { name: "day", description: "A preferred day" },
      ],
      handler: {
        type: "messages",
        messages: [
          {
            role: "user",
            text: "Suggest three meeting times for people in {{args.cities}}{{#args.day}} on {{args.day}}{{/args.day}}. Keep to {{env.WORKING_HOURS}} for each of them.",
          },
        ],
      },
    },
  ],
  files: {
    "tools/local_time.ts": `import type { Tool } from "mortise";

const handler: Tool<"local_time"> = (args) => {
  const moment = args.moment ? new Date(args.moment) : new Date();
  console.log("Converting", moment.toISOString());

  const format = new Intl.DateTimeFormat("en-GB", {
    timeZone: args.zone,
    dateStyle: "full",
    timeStyle: "short",
  });
  return { zone: args.zone, time: format.format(moment) };
};

export default handler;
`,
    "resources/zones_in_region.ts": `import type { Resource } from "mortise";

const handler: Resource<"zones_in_region"> = (args) => {
  const prefix = args.region.toLowerCase() + "/";
  const zones = Intl.supportedValuesOf("timeZone").filter((zone) =>
    zone.toLowerCase().startsWith(prefix),
  );
  // Returning nothing means "not found".
  return zones.length > 0 ? zones : undefined;
};

export default handler;
`,
  },
};
