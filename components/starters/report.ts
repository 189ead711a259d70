import { type Definition, FORMAT } from "@/runtime/definition/types";

const readOnly = { readOnlyHint: true };

export const report: Definition = {
  format: FORMAT,
  name: "sales",
  version: "1.0.0",
  title: "Sales report",
  description: "Sample sales figures, as a chart and as a table.",
  tools: [
    {
      name: "sales_by_month",
      description: "Gives each month's sales, online and in shops.",
      annotations: readOnly,
      view: { type: "chart", kind: "bar", x: "month", y: ["online", "shops"] },
      handler: { type: "code", file: "tools/sales_by_month.ts" },
    },
    {
      name: "list_months",
      description: "Lists the months, and says which have been checked.",
      annotations: readOnly,
      view: {
        type: "table",
        columns: [
          { field: "month", label: "Month" },
          { field: "total", label: "Total" },
          { field: "checked", label: "Checked" },
        ],
        actions: [{ label: "Check", tool: "check_month", arguments: { month: "month" } }],
      },
      handler: { type: "code", file: "tools/list_months.ts" },
    },
    {
      name: "check_month",
      description: "Marks a month's figures as checked.",
      inputSchema: {
        type: "object",
        properties: { month: { type: "string", description: "The month's short name", examples: ["Jan"] } },
        required: ["month"],
      },
      handler: { type: "code", file: "tools/check_month.ts" },
    },
  ],
  tests: [
    {
      name: "A month is checked",
      tool: "check_month",
      arguments: { month: "Jan" },
      expect: { equals: "Jan is checked." },
    },
  ],
  files: {
    "figures.ts": `// These are made up. An SQL or HTTP tool can have the same views.
export const figures = [
  { month: "Jan", online: 1200, shops: 2100 },
  { month: "Feb", online: 1450, shops: 1900 },
  { month: "Mar", online: 1900, shops: 2050 },
  { month: "Apr", online: 2300, shops: 1800 },
  { month: "May", online: 2750, shops: 1950 },
  { month: "Jun", online: 3100, shops: 2200 },
];
`,
    "tools/sales_by_month.ts": `import { figures } from "../figures";

// The chart is set up under "View" above. It needs no code.
export default () => ({ months: figures });
`,
    "tools/list_months.ts": `import type { Tool } from "mortise";
import { figures } from "../figures";

const handler: Tool<"list_months"> = async (_args, ctx) => {
  const checked = (await ctx.store.list()).entries.map(({ key }) => key);
  const months = figures.map(({ month, online, shops }) => ({
    month,
    total: online + shops,
    checked: checked.includes(month) ? "yes" : "no",
  }));
  return { months };
};

export default handler;
`,
    "tools/check_month.ts": `import type { Tool } from "mortise";

const handler: Tool<"check_month"> = async ({ month }, ctx) => {
  await ctx.store.set(month, true);
  return \`\${month} is checked.\`;
};

export default handler;
`,
  },
};
