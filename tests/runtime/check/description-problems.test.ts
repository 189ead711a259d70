import { expect, test } from "vitest";
import { descriptionProblems } from "@/runtime/check/description-problems";

const messages = (...tools) => descriptionProblems({ tools }).map(({ message }) => message);
const inputSchema = { type: "object", properties: { id: {}, team: {}, page: {} }, required: ["id", "team"] };

test.each([
  [[{ name: "a", description: " " }], /^a has no description/],
  [[{ name: "getTicket", description: "Gets a ticket." }], /only repeats its name/],
  [
    [
      { name: "a", description: "Finds tickets" },
      { name: "b", description: "find the ticket." },
    ],
    /b and a are nearly/,
  ],
  [
    [
      { name: "a", description: "Lists all open tickets of one team" },
      { name: "b", description: "Lists open tickets of one team" },
    ],
    /nearly/,
  ],
  [[{ name: "a", description: "Closes it", inputSchema, fixed: { team: 1 } }], /^a requires id,/],
])("%j gets one warning", (tools, message) => {
  expect(messages(...tools)).toEqual([expect.stringMatching(message)]);
});

test("tools that differ in one telling word, and those that clients do not see, get none", () => {
  const tools = ["open", "closed"].map((name) => ({ name, description: `Lists all ${name} tickets of one team` }));
  expect(messages(...tools, { name: "c", hidden: true }, { name: "d", disabled: true })).toEqual([]);
});

test("hundreds of one kind take six lines", () => {
  const all = messages(...Array.from({ length: 400 }, (_, index) => ({ name: `t${index}` })));
  expect([all.length, all.at(-1)]).toEqual([6, "395 more tools have no description."]);
});
