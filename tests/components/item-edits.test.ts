import { expect, test } from "vitest";
import { deleteRow, duplicateItem, undoEdits } from "@/components/workbench/item-edits";

const handler = { type: "text", text: "" };
const tool = (properties, required) => ({
  id: "1",
  kind: "tools",
  body: { name: "a", inputSchema: { properties, required }, handler },
});

test("undo puts back only what its edit changed, in its place", () => {
  const before = tool({ gone: { description: "Kept" }, stays: {} }, ["gone"]);
  const [back] = undoEdits(
    [before],
    [tool({ stays: {} })],
    [tool({ stays: { type: "string" }, later: {} }, ["later"])],
  );
  expect(JSON.stringify(back)).toBe(
    JSON.stringify(tool({ gone: { description: "Kept" }, stays: { type: "string" }, later: {} }, ["gone", "later"])),
  );
});

test("an item's tests are deleted with it, and a resource's copy gets an address of its own", () => {
  const tests = [{ tool: "a" }, { prompt: "a" }].map((body, index) => ({ id: `t${index}`, kind: "tests", body }));
  expect(deleteRow([tool({}), ...tests], tool({})).map(({ id }) => id)).toEqual(["1", "t0"]);
  const resource = { id: "2", kind: "resources", body: { name: "r", uriTemplate: "notes://all/{id}", handler } };
  expect(duplicateItem([resource], resource)[0].body).toMatchObject({
    name: "r_copy",
    uriTemplate: "notes://all-copy/{id}",
  });
});
