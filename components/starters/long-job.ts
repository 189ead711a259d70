import { type Definition, FORMAT } from "@/runtime/definition/types";

export const longJob: Definition = {
  format: FORMAT,
  name: "archive",
  version: "1.0.0",
  title: "Long job",
  description: "A job that runs in the background, and goes on after a crash.",
  tools: [
    {
      name: "archive_batches",
      description: "Archives old records, one batch at a time. It takes two seconds for each batch.",
      inputSchema: {
        type: "object",
        properties: { batches: { type: "integer", minimum: 0, maximum: 500, default: 5 } },
      },
      task: { poll: true, resume: true },
      timeoutMs: 3_600_000,
      handler: { type: "code", file: "tools/archive_batches.ts" },
    },
  ],
  tests: [
    {
      name: "No batch, no records",
      tool: "archive_batches",
      arguments: { batches: 0 },
      expect: { equals: { archived: 0 } },
    },
  ],
  files: {
    "tools/archive_batches.ts": `import type { Tool } from "mortise";

const handler: Tool<"archive_batches"> = async ({ batches }, ctx) => {
  let archived = 0;
  for (let batch = 1; batch <= batches; batch++) {
    ctx.signal.throwIfAborted(); // It aborts when the task is cancelled.
    // After a crash the handler starts again, and each step that had finished gives its value at once.
    archived += await ctx.once(\`batch \${batch}\`, async () => {
      await new Promise((done) => setTimeout(done, 2000)); // Put the real work here.
      return 100;
    });
    ctx.progress(batch, batches, \`\${archived} records\`);
  }
  return { archived };
};

export default handler;
`,
  },
};
