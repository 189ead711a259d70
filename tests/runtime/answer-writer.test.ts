import { expect, onTestFinished, test, vi } from "vitest";
import { AnswerWriter } from "@/runtime/http/answer-writer";
import { KEEP_ALIVE, KEEP_ALIVE_MS } from "@/runtime/http/sse";

test("a quiet call is kept alive, and its answer then comes as an event", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const sent = [];
  const write = (chunk) => sent.push(chunk);
  const writer = new AnswerWriter({ open: (_status, headers) => write(headers["content-type"]), write, end: write });
  vi.advanceTimersByTime(KEEP_ALIVE_MS);
  writer.end({ status: 200, json: "{}" });
  vi.advanceTimersByTime(KEEP_ALIVE_MS);
  expect(sent).toEqual(["text/event-stream", KEEP_ALIVE, "event: message\ndata: {}\n\n"]);
});
