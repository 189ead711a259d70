import { PassThrough, Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { limits } from "@/runtime/definition/limits";
import { StdioLines } from "@/runtime/entries/package/stdio-lines";

const ping = (id, params = {}) => ({ jsonrpc: "2.0", id, method: "ping", params });

async function read(...chunks) {
  const [input, output] = [Readable.from(chunks.map((chunk) => Buffer.from(chunk))), new PassThrough()];
  const [messages, faults] = [[], []];
  const lines = new StdioLines(input, output, expect.unreachable);
  lines.onmessage = (message) => messages.push(message);
  lines.onerror = ({ message }) => faults.push(message);
  await lines.start();
  await finished(input);
  const replies = String(output.read() ?? "")
    .split("\n")
    .slice(0, -1)
    .map(JSON.parse);
  return { messages, faults, refusals: replies.map(({ id, error }) => [id, error.code]) };
}

test("messages are the same however their lines end, and wherever the chunks are cut", async () => {
  const texts = fc.array(fc.string({ unit: "grapheme" }), { minLength: 1 });
  const [start, between] = [fc.constantFrom("", "\uFEFF", "\n"), fc.constantFrom("\n", "\r\n", "\n \n")];
  const cuts = fc.array(fc.nat(400));
  await fc.assert(
    fc.asyncProperty(texts, start, between, fc.boolean(), cuts, async (texts, start, between, isEnded, cuts) => {
      const messages = texts.map((text, id) => ping(id, { text }));
      const bytes = Buffer.from(
        start + messages.map((each) => JSON.stringify(each)).join(between) + (isEnded ? between : ""),
      );
      const starts = [0, ...cuts.sort((a, b) => a - b)];
      const chunks = starts.map((at, index) => bytes.subarray(at, starts[index + 1]));
      expect(await read(...chunks)).toEqual({ messages, faults: [], refusals: [] });
    }),
    { seed: 13 },
  );
});

test("a bad line is refused, under its id if it has one, and the next is read", async () => {
  const values = [
    { ...ping(1), params: [] },
    [],
    { id: 2, error: "a bad reply" },
    [ping(3), { id: 4, method: "ping" }],
    ping(5),
  ];
  const { messages, faults, refusals } = await read("{oops\n", ...values.map((value) => `${JSON.stringify(value)}\n`));
  expect(messages).toEqual([ping(3), ping(5)]);
  expect(refusals).toEqual([
    [null, -32700],
    [1, -32600],
    [null, -32600],
    [4, -32600],
  ]);
  expect(faults).toHaveLength(5);
});

test("a line can be as long as the limit, and a longer one is refused", async () => {
  const padded = (id, bytes) => `${JSON.stringify(ping(id)).padEnd(bytes)}\n`;
  expect(await read(padded(1, limits.stdioLineBytes), " ", padded(2, limits.stdioLineBytes), padded(3, 0))).toEqual({
    messages: [ping(1), ping(3)],
    faults: ["A message can be 10 MiB at most."],
    refusals: [[null, -32000]],
  });
});

test("a client that reads nothing is given up at the bound", () => {
  const [output, reasons] = [new Writable({ write() {} }), []];
  const lines = new StdioLines(new PassThrough(), output, (reason) => reasons.push(reason));
  const mebibyte = Buffer.alloc(1024 * 1024);
  while (output.writableLength < limits.unreadBytes) output.write(mebibyte);
  void lines.send(ping(1));
  expect(reasons).toEqual([]);
  void lines.send(ping(2));
  expect(reasons).toEqual(["The client has left over 192 MiB unread, so the server stops."]);
});
