import { expect, inject, test } from "vitest";
import { createServer } from "../support/api";
import { earlierStates, newBrowser, openEditor } from "../support/editors";

const studio = inject("studio");
const source = (name, body = "return 1;") =>
  `import type { Tool } from "mortise";\n\nconst handler: Tool<"${name}"> = async () => {\n  ${body}\n};\n\nexport default handler;\n`;
const definition = {
  tools: [{ name: "one", handler: { type: "code", file: "tools/one.ts" } }],
  files: { "tools/one.ts": source("one") },
};

async function pair(browser) {
  const server = await createServer(studio, definition);
  const [a, b] = [await openEditor(studio, server, browser), await openEditor(studio, server, browser)];
  return { server, a, b, draft: () => server.must("GET", "") };
}

test.each([
  ["mine", "From B", "From A"],
  ["theirs", "From A", "From B"],
])(
  "two tabs keep their own text through an outage and a reload, and keeping %s loses none",
  async (side, won, lost) => {
    const { server, a, b, draft } = await pair(newBrowser());
    b.set(b.tool("one"), { description: "From B" });
    a.set(a.tool("one"), { description: "From A" });
    await a.save();
    expect((await b.save()).code).toBe("conflict");
    await b.reload();
    expect(b.state().conflicts).toMatchObject([{ subject: "one", overlaps: [{ fields: [["description"]] }] }]);
    b.keep(side);
    expect(await b.save()).toBeUndefined();
    expect((await draft()).tools[0].description).toBe(won);
    const descriptions = (await earlierStates(server)).map(({ tools }) => tools[0].description);
    expect(descriptions).toEqual([lost, undefined]);
  },
);

test("what two closed tabs left is taken up one after the other, and an open tab's is left alone", async () => {
  const browser = newBrowser();
  const { server, a, b, draft } = await pair(browser);
  a.set(a.tool("one"), { description: "From A" });
  b.set(b.tool("one"), { title: "From B" });
  expect((await openEditor(studio, server, browser)).state().unsaved).toBe(false);
  a.close();
  b.close();
  await (await openEditor(studio, server, browser)).save();
  expect((await draft()).tools[0]).toMatchObject({ description: "From A", title: "From B" });
  expect(Object.keys(browser.storage)).toEqual([]);
});

test("an edit that the release of format 1 left in the browser is saved", async () => {
  const [server, browser] = [await createServer(studio, definition), newBrowser()];
  const [head, tool] = ["head", "tools"].map(
    (kind) => async () => (await server.must("GET", "/rows")).rows.find((row) => row.kind === kind),
  );
  const { id, kind, revision, body } = await tool();
  const edit = { baseRevision: revision, id, kind, body: { ...body, title: "Left" } };
  browser.storage.setItem(`mortise:unsaved:${(await head()).id}:${id}`, JSON.stringify(edit));
  expect(await (await openEditor(studio, server, browser)).save()).toBeUndefined();
  expect((await tool()).body.title).toBe("Left");
});

test("two new tools of one name become two tools, each with its own code", async () => {
  const { a, b, draft } = await pair();
  for (const editor of [a, b]) editor.add();
  b.set(b.tool("new_tool"), { description: "Of B" });
  b.code(b.tool("new_tool"), (text) => `${text}// B\n`);
  expect([await a.save(), await b.save()]).toEqual([undefined, undefined]);
  const { tools, files } = await draft();
  expect(tools.slice(1)).toMatchObject([
    { name: "new_tool", handler: { file: "tools/new_tool.ts" } },
    { name: "new_tool_2", description: "Of B", handler: { file: "tools/new_tool_2.ts" } },
  ]);
  expect([files["tools/new_tool.ts"], files["tools/new_tool_2.ts"]]).toEqual([
    expect.stringMatching(/Tool<"new_tool">[^B]*$/),
    expect.stringMatching(/Tool<"new_tool_2">.*\/\/ B\n$/s),
  ]);
  expect(b.notices).toEqual(["Someone else has taken the name new_tool, so yours is now new_tool_2."]);
});

test("edits to different fields, lines and entries are all kept, with no question", async () => {
  const { a, b, draft } = await pair();
  a.set(a.tool("one"), { description: "From A" });
  a.rename(a.tool("one"), "first");
  a.store.editHead({ env: [{ name: "A" }], allowedHosts: ["a.example.com"] });
  b.set(b.tool("one"), { title: "From B" });
  b.code(b.tool("one"), () => source("one", "return 2;"));
  b.store.editHead({ env: [{ name: "B" }], allowedHosts: ["b.example.com"] });
  expect([await a.save(), await b.save()]).toEqual([undefined, undefined]);
  const saved = await draft();
  expect(saved.tools).toEqual([
    { name: "first", description: "From A", title: "From B", handler: { type: "code", file: "tools/first.ts" } },
  ]);
  expect(saved.files).toEqual({ "tools/first.ts": source("first", "return 2;") });
  expect([saved.env.map(({ name }) => name).sort(), saved.allowedHosts.sort()]).toEqual([
    ["A", "B"],
    ["a.example.com", "b.example.com"],
  ]);
});

test("keeping my code keeps their rename", async () => {
  const { a, b, draft } = await pair();
  a.rename(a.tool("one"), "first");
  a.code(a.tool("first"), () => source("first", "return 'A';"));
  b.code(b.tool("one"), () => source("one", "return 'B';"));
  await a.save();
  await b.save();
  b.keep("mine");
  await b.save();
  expect(await draft()).toMatchObject({
    tools: [{ name: "first", handler: { file: "tools/first.ts" } }],
    files: { "tools/first.ts": source("first", "return 'B';") },
  });
});

test.each([true, false])(
  "my code brings back its deleted tool, and their undo leaves it (they know: %s)",
  async (knows) => {
    const { a, b, draft } = await pair();
    a.remove(a.tool("one"));
    b.code(b.tool("one"), () => source("one", "return 'B';"));
    await a.save();
    await b.save();
    await b.reload();
    b.keep("mine");
    await b.save();
    if (knows) await a.store.refresh();
    a.undo();
    expect(await a.save()).toBeUndefined();
    expect(await draft()).toMatchObject({
      tools: definition.tools,
      files: { "tools/one.ts": source("one", "return 'B';") },
    });
  },
);

test("giving up my deletion spares the tool along with their code", async () => {
  const { a, b, draft } = await pair();
  a.code(a.tool("one"), () => source("one", "return 'A';"));
  b.remove(b.tool("one"));
  await a.save();
  await b.save();
  b.keep("theirs");
  await b.save();
  expect(await draft()).toMatchObject({
    tools: definition.tools,
    files: { "tools/one.ts": source("one", "return 'A';") },
  });
});

test("an edit that is refused holds up no other, and discarding it drops only that", async () => {
  const { server, a, draft } = await pair();
  a.store.editHead({ allowedHosts: ["*.com"] });
  a.set(a.tool("one"), { description: "Saved" });
  expect((await a.save()).status).toBe(422);
  expect([a.state().refused, (await draft()).tools[0].description]).toEqual([["the server's details"], "Saved"]);
  a.set(a.tool("one"), { title: "Kept" });
  a.store.discard();
  expect(await a.save()).toBeUndefined();
  const saved = await draft();
  expect([saved.allowedHosts, saved.tools[0].title]).toEqual([undefined, "Kept"]);
  expect((await earlierStates(server)).map(({ allowedHosts }) => allowedHosts)).toEqual([["*.com"], undefined]);
});

test("an editor's rows do not land on a new server of the same name", async () => {
  const { server, a, draft } = await pair();
  await server.must("DELETE", "");
  await server.save({});
  a.add();
  expect((await a.save()).message).toBe("This server was deleted, and another now has its name.");
  expect((await draft()).tools).toBeUndefined();
});

test("a change that is taken back after its answer was lost is taken back, whatever else was saved since", async () => {
  const { a, b, draft } = await pair();
  a.network = "deaf";
  a.set(a.tool("one"), { disabled: true });
  await a.save();
  a.set(a.tool("one"), { disabled: undefined });
  b.set(b.tool("one"), { title: "B" });
  await b.save();
  a.network = "up";
  await a.save();
  expect((await draft()).tools).toEqual([{ ...definition.tools[0], title: "B" }]);
});

test("a template that is spelled like another resource's URI is no clash", async () => {
  const handler = { type: "text", text: "" };
  const resources = [
    { name: "all", uri: "notes://all", handler },
    { name: "some", uriTemplate: "notes://all{?q}", handler },
  ];
  const editor = await openEditor(studio, await createServer(studio, { resources }));
  editor.set(editor.state().rows.at(-1), { uriTemplate: "notes://all" });
  await editor.store.refresh();
  expect([await editor.save(), editor.notices]).toEqual([undefined, []]);
});
