import { Console } from "node:console";
import { format } from "node:util";
import { limits } from "../../definition/limits";
import { type Mask, shorten } from "../../definition/mask";
import { CONSOLE_LEVELS, type ConsoleLine } from "../../server/call";
import { currentCall } from "../../server/call-scope";
import type { Channel } from "./channel";

/** A call keeps this many lines even while large answers fill the channel. */
const FIRST_LINES = 20;

/** `text` is a function, so that a flood is dropped before it is formatted. */
export type Print = (level: ConsoleLine["level"], text: () => string) => void;

/** Sends what handlers print to the studio, masked, and tied to the call that printed it. */
export function captureConsole(channel: Channel, mask: Mask): Print {
  const print: Print = (level, text) => {
    const call = currentCall();
    const send = call?.print ?? ((line: ConsoleLine): void => channel.send({ type: "console", ...line }));
    if (call) call.printed.lines++;
    if (call && call.printed.lines > limits.loggedLines) {
      const notice = `The log keeps ${limits.loggedLines} lines of a call. The rest are left out.`;
      if (call.printed.lines === limits.loggedLines + 1) send({ level: "warn", text: notice });
    } else if (!channel.isFull || (call && call.printed.lines <= FIRST_LINES)) {
      send({ level, text: shorten(mask(text()), limits.loggedText) });
    }
  };
  for (const level of CONSOLE_LEVELS) console[level] = (...values) => print(level, () => format(...values));
  const stdout = {
    write: (text: string) => print("log", () => text.replace(/\n$/, "")),
  } as unknown as NodeJS.WritableStream;
  const formatter = new Console({ stdout, ignoreErrors: false, colorMode: false });
  const others = ["assert", "count", "dir", "group", "table", "time", "timeEnd", "timeLog", "trace"] as const;
  for (const name of others) Object.assign(console, { [name]: formatter[name].bind(formatter) });
  return print;
}
