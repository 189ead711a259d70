import { inBase64, MASK, SHORTEST_PIECE, withoutSpans } from "@/runtime/definition/mask";
import { asBytes, finderOf, MOST_ESCAPED_BYTES, type Span } from "./spellings";

/** A value this long is also found in another case, which could hardly be an ordinary word. */
const ANY_CASE = 12;

/** Hides the values that a request carried in all that comes back. Unlike the log's mask, it leaves a piece of one alone. */
export class AnswerMask {
  readonly #values: { find(text: string): Span[]; standIn: string }[];
  /** The length of the longest spelling. */
  readonly #longest: number = 0;

  constructor(values: [value: string, standIn: string][]) {
    this.#values = [];
    for (const [value, standIn] of values) {
      const forms = [asBytes(value), ...inBase64(value).filter(({ length }) => length >= SHORTEST_PIECE)];
      const finders = forms.map((form) =>
        finderOf(form, (text) => (value.length >= ANY_CASE ? text.toLowerCase() : text)),
      );
      this.#values.push({
        find: (text) => (text.length < value.length ? [] : finders.flatMap((find) => find(text))),
        standIn,
      });
      const lengths = forms.map((form) => form.replace(/[^A-Za-z0-9]/g, " ".repeat(MOST_ESCAPED_BYTES)).length);
      this.#longest = Math.max(this.#longest, ...lengths);
    }
  }

  hide(text: string): string {
    return withoutSpans(
      text,
      this.#values.flatMap(({ find }) => find(text)),
      MASK,
    );
  }

  /** An address that repeats a key from the query gets the stand-in, so that it can be followed. */
  hideInLink(text: string): string {
    return this.#values.reduce((hidden, { find, standIn }) => withoutSpans(hidden, find(hidden), standIn), text);
  }

  /**
   * A value may straddle two chunks, so the end of each waits for the next. How much waits must not depend on what it says,
   * or a guess could be told to be the start of the value. No value has a line break, so a whole line goes at once.
   */
  async *hideIn(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let held = "";
    for await (const chunk of body) {
      const text = this.hide(held + chunk.toString("latin1"));
      const end = Math.max(text.lastIndexOf("\n") + 1, text.length - this.#longest);
      held = text.slice(end);
      if (end > 0) yield Buffer.from(text.slice(0, end), "latin1");
    }
    if (held) yield Buffer.from(held, "latin1");
  }
}
