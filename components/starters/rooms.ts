import { type Definition, FORMAT } from "@/runtime/definition/types";

const room = { type: "string", enum: ["Small", "Large"], default: "Small" };

export const rooms: Definition = {
  format: FORMAT,
  name: "rooms",
  version: "1.0.0",
  title: "Room booking",
  description: "Book a meeting room, with the person's say in it.",
  tools: [
    {
      name: "book_room",
      description: "Book a meeting room. It asks the person what for.",
      inputSchema: { type: "object", properties: { room } },
      handler: { type: "code", file: "tools/book_room.ts" },
    },
    {
      name: "free_room",
      description: "Cancel a room's booking.",
      inputSchema: { type: "object", properties: { room } },
      annotations: { destructiveHint: true },
      confirm: "Cancel the booking of the {{args.room}} room?",
      handler: { type: "code", file: "tools/free_room.ts" },
    },
  ],
  tests: [
    {
      name: "A room is booked",
      tool: "book_room",
      answers: [{ action: "accept", content: { purpose: "Planning", hours: 2 } }],
      expect: { equals: "The Small room is booked for Planning." },
    },
    {
      name: "Declining cancels nothing",
      tool: "free_room",
      answers: [{ action: "decline" }],
      expect: { error: true, includes: "did not run" },
    },
  ],
  files: {
    "tools/book_room.ts": `import type { Tool } from "mortise";

const handler: Tool<"book_room"> = async ({ room }, ctx) => {
  const taken = await ctx.store.get<string>(room);
  if (taken) throw new Error(\`The \${room} room is taken, for \${taken}.\`);

  // The person fills this in, and not the model. The handler then starts again, with the answer.
  const answer = await ctx.elicit({
    message: \`Book the \${room} room?\`,
    schema: {
      properties: {
        purpose: { type: "string", title: "What for", default: "A meeting" },
        hours: { type: "integer", title: "Hours", minimum: 1, maximum: 8, default: 1 },
      },
      required: ["purpose", "hours"],
    },
  });
  if (answer.action !== "accept") return "Nothing was booked.";

  const { purpose, hours } = answer.content;
  await ctx.store.set(room, purpose, { ttlSeconds: hours * 3600 });
  return \`The \${room} room is booked for \${purpose}.\`;
};

export default handler;
`,
    "tools/free_room.ts": `import type { Tool } from "mortise";

// "Ask the person first" is ticked above, so this runs only once they have agreed.
const handler: Tool<"free_room"> = async ({ room }, ctx) => {
  await ctx.store.delete(room);
  return \`The \${room} room is free.\`;
};

export default handler;
`,
  },
};
