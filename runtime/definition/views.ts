// What a host shows for a tool's result, through the MCP Apps extension.

import * as z from "zod";

export const APPS_EXTENSION = "io.modelcontextprotocol/ui";
export const VIEW_MIME_TYPE = "text/html;profile=mcp-app";

const name = z.string().max(500);
const domains = z
  .array(
    z
      .string()
      .regex(
        /^(https?|wss?):\/\/(\*\.)?([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/i,
        "Write an origin with no path, such as https://cdn.example.com.",
      ),
  )
  .max(50)
  .optional();

// A field is a member's name, or a path with dots, such as user.login.

const table = z.strictObject({
  type: z.literal("table"),
  /** The field that holds the rows. Without it, they are the result's first list of objects. */
  rows: name.optional(),
  /** `link` is the field that holds an address, or an address with {field} in it. */
  columns: z
    .array(z.strictObject({ field: name, label: name.optional(), link: name.optional() }))
    .max(50)
    .optional(),
  /** The buttons of each row. `arguments` gives, for each of the tool's inputs, the row's field. */
  actions: z
    .array(z.strictObject({ label: name, tool: name, arguments: z.record(z.string(), name).optional() }))
    .max(5)
    .optional(),
});

const chart = z.strictObject({
  type: z.literal("chart"),
  kind: z.enum(["bar", "line"]).optional(),
  rows: name.optional(),
  x: name.optional(),
  y: z.array(name).max(8).optional(),
});

const code = z.strictObject({
  type: z.literal("code"),
  file: z.string(),
  csp: z
    .strictObject({ connectDomains: domains, resourceDomains: domains, frameDomains: domains, baseUriDomains: domains })
    .optional(),
});

export const viewShape = z.discriminatedUnion("type", [table, chart, code]);

export type TableView = z.infer<typeof table>;
export type ChartView = z.infer<typeof chart>;
export type CodeView = z.infer<typeof code>;
export type View = TableView | ChartView | CodeView;

export const viewUri = (server: string, tool: string): string => `ui://${server}/${tool}`;

/** The name of a view's module in the bundle. No file of an author's can have a colon in its path. */
export const viewModule = (tool: string): string => `view:${tool}.js`;
