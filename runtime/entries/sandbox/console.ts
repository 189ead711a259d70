import { AsyncLocalStorage } from "node:async_hooks";
import { Console } from "node:console";
import { format } from "node:util";
import { limits } from "../../definition/limits";
import { type Mask, shorten } from "../../definition/mask";
import type { Control } from "./control";
import { CONSOLE_LEVELS, type ConsoleLine } from "./messages";

const MOST_BACKLOG = 1_000_000;

/** Sends what handlers print to the gateway, masked, and tied to the call that printed it. */
export class ConsoleCapture {
  readonly #call = new AsyncLocalStorage<{ key: string; lines: number }>();
  readonly #control: Control;
  readonly #mask: Mask;

  constructor(control: Control, mask: Mask) {
    this.#control = control;
    this.#mask = mask;
    for (const level of CONSOLE_LEVELS) console[level] = (...values) => this.print(level, () => format(...values));
    const stdout = {
      write: (text: string) => this.print("log", () => text.replace(/\n$/, "")),
    } as unknown as NodeJS.WritableStream;
    const formatter = new Console({ stdout, ignoreErrors: false, colorMode: false });
    const others = ["assert", "count", "dir", "group", "table", "time", "timeEnd", "timeLog", "trace"] as const;
    for (const name of others) Object.assign(console, { [name]: formatter[name].bind(formatter) });
  }

  around<T>(key: string, run: () => T): T {
    return this.#call.run({ key, lines: 0 }, run);
  }

  /** `text` is a function so that a flood is dropped before it is formatted. */
  print(level: ConsoleLine["level"], text: () => string): void {
    const call = this.#call.getStore();
    if (call && ++call.lines > limits.loggedLines) {
      if (call.lines > limits.loggedLines + 1) return;
      const notice = `The log keeps ${limits.loggedLines} lines of a call. The rest are left out.`;
      this.#control.send({ type: "console", call: call.key, level: "warn", text: notice });
    } else if (this.#control.backlog < MOST_BACKLOG) {
      this.#control.send({
        type: "console",
        call: call?.key,
        level,
        text: shorten(this.#mask(text()), limits.loggedText),
      });
    }
  }
}
