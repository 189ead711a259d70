// Two tabs of one browser edit one draft at random, through outages and reloads, against the real API.

import fc from "fast-check";
import { expect, inject, test } from "vitest";
import { codeTools, createServer } from "../support/api";
import { earlierStates, newBrowser, openEditor } from "../support/editors";
import { rounds } from "../support/rounds";

const studio = inject("studio");

/** Each is given an editor, one of its tools, a word that was never typed before, and a number. Typing only ever adds. */
const ON_A_TOOL = {
  describe: (editor, tool, word) => editor.set(tool, { description: `${tool.body.description ?? ""} ${word()}` }),
  title: (editor, tool, word) => editor.set(tool, { title: `${tool.body.title ?? ""} ${word()}` }),
  codeAbove: (editor, tool, word) => editor.code(tool, (source) => `// ${word()}\n${source}`),
  codeBelow: (editor, tool, word) => editor.code(tool, (source) => `${source}\n// ${word()}`),
  rename(editor, tool, _word, number) {
    if (!editor.tool(`name_${number % 3}`)) editor.rename(tool, `name_${number % 3}`);
  },
  duplicate: (editor, tool) => editor.duplicate(tool),
  remove: (editor, tool) => editor.remove(tool),
  async typeDuringSave(editor, { id }, word) {
    editor.duringSave = () => {
      const tool = editor.tools().find((each) => each.id === id);
      if (tool) ON_A_TOOL.describe(editor, tool, word);
    };
    await editor.save();
    editor.duringSave = undefined;
  },
};

const ON_THE_DRAFT = {
  add: (editor) => editor.add(),
  variable: (editor, word) =>
    editor.store.editHead({ env: [...(editor.state().definition.env ?? []), { name: word() }] }),
  undo: (editor) => editor.undos.length > 0 && editor.undo(),
  save: (editor) => editor.save(),
  refresh: (editor) => editor.store.refresh().catch(() => {}),
  reload: (editor) => editor.reload(),
  network: (editor, _word, number) => Object.assign(editor, { network: ["up", "up", "down", "deaf"][number % 4] }),
};

const ACTIONS = [...Object.keys(ON_A_TOOL), ...Object.keys(ON_THE_DRAFT), "save", "save", "save", "describe", "undo"];
const steps = fc.array(fc.tuple(fc.nat(1), fc.constantFrom(...ACTIONS), fc.nat(11)), { minLength: 20, maxLength: 50 });

async function play(script) {
  const server = await createServer(studio, codeTools({ one: "return 1;", two: "return 2;" }));
  const browser = newBrowser();
  const editors = [await openEditor(studio, server, browser), await openEditor(studio, server, browser)];
  const typed = [];
  const word = () => typed[typed.push(`WORD_${typed.length}_`) - 1];
  for (const [who, action, number] of script) {
    const editor = editors[who];
    const tool = editor.tools()[number % editor.tools().length];
    // The dialog of a conflict covers the page.
    if (editor.state().conflicts.length > 0 && !["reload", "network", "refresh"].includes(action))
      editor.keep(number % 2 ? "mine" : "theirs");
    else if (action in ON_THE_DRAFT) await ON_THE_DRAFT[action](editor, word, number);
    else if (tool) await ON_A_TOOL[action](editor, tool, word, number);
  }

  for (const [index, editor] of editors.entries()) {
    editor.network = "up";
    for (let asked = 0; (await editor.save())?.code === "conflict" && asked < 20; asked++)
      editor.keep((index + asked) % 2 ? "mine" : "theirs");
    editor.store.editHead({ [index ? "title" : "description"]: word() });
    expect(await editor.save(), "each editor can save again").toBeUndefined();
  }
  const draft = await server.must("GET", "");
  const kept = JSON.stringify([draft, await earlierStates(server)]);
  expect(
    typed.filter((each) => !kept.includes(each)),
    "typed text that is nowhere",
  ).toEqual([]);
  const handlers = (draft.tools ?? []).map(({ handler }) => handler.file);
  expect(handlers.toSorted(), "each tool has code of its own, and no code is left over").toEqual(
    Object.keys(draft.files ?? {}).sort(),
  );
  for (const editor of editors) {
    await editor.store.refresh();
    expect(editor.state()).toMatchObject({ unsaved: false, definition: draft });
  }
  expect(Object.keys(browser.storage)).toEqual([]);
  await server.must("DELETE", "");
}

test("whatever two editors do, typed text ends up saved or in the earlier states", { timeout: 900_000 }, async () => {
  const seed = Number(process.env.SEED ?? 12);
  await fc.assert(fc.asyncProperty(steps, play), { seed, numRuns: rounds(30, 600) });
});
