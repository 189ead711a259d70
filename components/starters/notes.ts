import { type Definition, FORMAT } from "@/runtime/definition/types";

export const notes: Definition = {
  format: FORMAT,
  name: "notes",
  version: "1.0.0",
  title: "Notes",
  description: "A notebook that the whole team's assistants share.",
  tools: [
    {
      name: "save_note",
      description: "Save a note. One with the same title is replaced.",
      inputSchema: {
        type: "object",
        properties: {
          title: { type: "string", maxLength: 200, default: "Untitled" },
          text: { type: "string", description: "In Markdown", default: "" },
          tags: { type: "array", items: { type: "string" }, default: [] },
        },
      },
      annotations: { idempotentHint: true },
      handler: { type: "code", file: "tools/save_note.ts" },
    },
    {
      name: "find_notes",
      description: "Find the notes that mention something.",
      inputSchema: {
        type: "object",
        properties: { query: { type: "string", description: "Leave it out to get every note", default: "" } },
      },
      annotations: { readOnlyHint: true },
      handler: { type: "code", file: "tools/find_notes.ts" },
    },
  ],
  resources: [
    {
      name: "note",
      description: "One note, by its title.",
      uriTemplate: "notes://{title}",
      mimeType: "text/markdown",
      handler: { type: "code", file: "resources/note.ts" },
    },
  ],
  tests: [
    {
      name: "A note is saved",
      tool: "save_note",
      arguments: { title: "Lunch", text: "At noon" },
      expect: { equals: { saved: "Lunch" } },
    },
  ],
  files: {
    "tools/save_note.ts": `import type { Tool } from "mortise";
import { keyFor } from "../notebook";

const handler: Tool<"save_note"> = async (args, ctx) => {
  // The store is durable. The Store tab shows what is in it.
  await ctx.store.set(keyFor(args.title), args);
  return { saved: args.title };
};

export default handler;
`,
    "tools/find_notes.ts": `import type { Tool } from "mortise";
import { allNotes } from "../notebook";

const handler: Tool<"find_notes"> = async (args, ctx) => {
  const wanted = args.query.toLowerCase();
  const notes = (await allNotes(ctx)).filter(({ title, text, tags }) =>
    [title, text, ...tags].some((part) => part.toLowerCase().includes(wanted)),
  );
  return { notes };
};

export default handler;
`,
    "resources/note.ts": `import type { Resource } from "mortise";
import { keyFor, type Note } from "../notebook";

const handler: Resource<"note"> = async (args, ctx) => {
  const note = await ctx.store.get<Note>(keyFor(args.title));
  // Returning nothing means "not found".
  return note && "# " + note.title + "\\n\\n" + note.text;
};

export default handler;
`,
    "notebook.ts": `import type { Context } from "mortise";

export interface Note {
  title: string;
  text: string;
  tags: string[];
}

export const keyFor = (title: string) => "note/" + title.toLowerCase();

export async function allNotes(ctx: Context): Promise<Note[]> {
  const notes: Note[] = [];
  let cursor: string | undefined;
  do {
    const page = await ctx.store.list<Note>({ prefix: "note/", cursor });
    notes.push(...page.entries.map((entry) => entry.value));
    cursor = page.cursor;
  } while (cursor);
  return notes;
}
`,
  },
};
