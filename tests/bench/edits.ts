import { setTimeout as sleep } from "node:timers/promises";
import { codeTools, createServer } from "../support/api";
import { connect, textOf } from "../support/clients";
import { startStudio } from "../support/studio";
import { figure, median, timed } from "./report";

const source = (index, mark) => `import type { Tool } from "mortise";
import { label } from "../shared";

const handler: Tool<"tool_${index}"> = async (args, ctx) => label(args.id) + " ${mark}";

export default handler;
`;

/** Code tools, each with its own file and schema, and a module that they share. */
export function manyTools(count) {
  const inputSchema = (index) => ({
    type: "object",
    properties: { id: { type: "integer", description: `The id, for tool ${index}` }, note: { type: "string" } },
    required: ["id"],
  });
  const { tools, files } = codeTools(
    Object.fromEntries(
      Array.from({ length: count }, (_, index) => [
        `tool_${index}`,
        { description: `Tool number ${index}.`, inputSchema: inputSchema(index), source: source(index, "first") },
      ]),
    ),
  );
  return { tools, files: { ...files, "shared.ts": "export const label = (id: number) => '#' + id;\n" } };
}

async function editToResult(studio, count) {
  const server = await createServer(studio, manyTools(count));
  let { id, revision } = (await server.must("GET", "/rows")).rows.find(({ body }) => body.path === "tools/tool_0.ts");
  const times = [];
  for (let edit = 0; edit < 18; edit++) {
    const body = { path: "tools/tool_0.ts", source: source(0, edit) };
    times.push(
      await timed(async () => {
        ({ revision } = await server.must("PATCH", "/rows", {
          changes: [{ id, kind: "files", baseRevision: revision, body }],
        }));
        // As the workbench does after each save.
        const problems = server.must("GET", "/problems");
        const client = await connect("modern", server.draft);
        const text = textOf(await client.callTool({ name: "tool_0", arguments: { id: 1 } }));
        if (text !== `#1 ${edit}`) throw new Error(`Edit ${edit} gave ${text}`);
        void problems.then(() => client.close());
      }),
    );
    await sleep(1_000);
  }
  return median(times.slice(3));
}

export async function edits() {
  const studio = await startStudio();
  const baseline = { what: "that with 1 tool", value: await editToResult(studio, 1) };
  for (const [count, target] of [
    [50, 150],
    [1_000, 400],
  ])
    figure(`From a saved edit to its result, ${count} tools`, await editToResult(studio, count), "ms", {
      baseline,
      target,
    });
  await studio.remove();
}
