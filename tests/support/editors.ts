import { ApiError } from "@/components/api/client";
import { DraftStore } from "@/components/draft/draft-store";
import { handlerFileRow, newRowId } from "@/components/draft/edits";
import { reversalOf, takeBack } from "@/components/draft/undo";
import { addItem, deleteRow, duplicateItem, renameItem, withFields } from "@/components/items/item-edits";
import { api } from "./api";

/** What a store uses of localStorage, whose own keys are its entries. */
export const newStorage = () =>
  Object.create({
    getItem(key) {
      return this[key] ?? null;
    },
    setItem(key, value) {
      this[key] = value;
    },
    removeItem(key) {
      delete this[key];
    },
  });

/** The pages that are open in one browser, and its storage. */
export const newBrowser = () => ({ storage: newStorage(), pages: new Set() });

/**
 * A tab with a draft open, on the real API. It saves only when told to. `network` is "up", "down", or "deaf" for one that
 * loses the answers to its writes, and `duringSave` runs while the next write is on its way.
 */
export async function openEditor(studio, server, browser = newBrowser()) {
  const offline = () => new ApiError(0, { code: "offline", message: "The studio cannot be reached." });
  let page;
  const editor = {
    network: "up",
    notices: [],
    undos: [],
    state: () => editor.store.getState(),
    tools: () => editor.state().rows.filter(({ kind }) => kind === "tools"),
    tool: (name) => editor.tools().find(({ body }) => body.name === name),
    file: (tool) => handlerFileRow(editor.state().rows, tool.body),
    set: (tool, fields) => editor.store.edit(withFields(tool, fields)),
    code(tool, change) {
      const file = editor.file(tool);
      editor.store.edit({ ...file, body: { ...file.body, source: change(file.body.source) } });
    },
    undoable(edits) {
      const before = editor.state().rows;
      editor.store.edit(...edits);
      editor.undos.push(reversalOf(before, editor.state().rows));
    },
    add: () => editor.store.edit(...addItem(editor.state().rows, "tool", server.name)),
    rename: (tool, name) => editor.undoable(renameItem(editor.state().rows, tool, name)),
    duplicate: (tool) => editor.undoable(duplicateItem(editor.state().rows, tool)),
    remove: (tool) => editor.undoable(deleteRow(editor.state().rows, tool)),
    undo: () => takeBack(editor.store, editor.undos.pop()),
    /** Gives the reason if not all could be saved. */
    save: () => editor.store.flush().catch((error) => error),
    keep: (side) => editor.store.resolve(editor.state().conflicts[0], side),
    close: () => browser.pages.delete(page),
    async reload() {
      editor.close();
      page = newRowId();
      browser.pages.add(page);
      editor.undos = [];
      editor.store = await DraftStore.open(server.name, await server.must("GET", "/rows"), {
        api: send,
        storage: browser.storage,
        page,
        openPages: async () => [...browser.pages],
        later: () => () => {},
        notify: (message) => editor.notices.push(message),
      });
    },
  };
  async function send(method, path, body) {
    if (editor.network === "down") throw offline();
    const answer = await api(studio, method, path, body);
    if (method !== "GET") {
      const { duringSave } = editor;
      editor.duringSave = undefined;
      duringSave?.();
      if (editor.network === "deaf") throw offline();
    }
    if (answer.status >= 300) throw new ApiError(answer.status, answer.body.error);
    return answer.body;
  }
  await editor.reload();
  return editor;
}

/** Each of a draft's earlier states, newest first. */
export async function earlierStates(server) {
  const { states } = await server.must("GET", "/history");
  return Promise.all(states.map(({ revision }) => server.must("GET", `/history/${revision}`)));
}
