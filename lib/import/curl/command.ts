import { InputError } from "@/runtime/definition/text";
import { splitWords } from "./words";

export type Pair = [string, string];

/** The options that shape a request, by their long names, in the order that they were given. */
export interface CurlCommand {
  url: string;
  options: [name: string, value: string][];
  warnings: string[];
}

const SHORT: Record<string, string> = {
  ...{
    X: "request",
    H: "header",
    d: "data",
    F: "form",
    u: "user",
    b: "cookie",
    A: "user-agent",
    e: "referer",
    G: "get",
    I: "head",
  },
  ...{
    o: "output",
    m: "max-time",
    w: "write-out",
    x: "proxy",
    c: "cookie-jar",
    D: "dump-header",
    E: "cert",
    T: "upload-file",
    k: "insecure",
    r: "range",
  },
  ...{
    s: "silent",
    S: "show-error",
    L: "location",
    v: "verbose",
    i: "include",
    f: "fail",
    g: "globoff",
    N: "no-buffer",
    O: "remote-name",
  },
};

const USED =
  /^(request|header|data(-raw|-binary|-ascii|-urlencode)?|json|form(-string)?|user|cookie|user-agent|referer|oauth2-bearer|url|url-query|upload-file|range)$/;
const OTHERS_WITH_VALUE =
  /^(output|max-time|connect-timeout|write-out|retry(-delay|-max-time)?|max-redirs|cookie-jar|dump-header|proxy|cert|key|cacert|resolve|aws-sigv4|limit-rate|proxy-user|interface|unix-socket|connect-to|capath)$/;
/** They change only what curl prints, or ask for what happens anyway. */
const HARMLESS =
  /^(silent|show-error|location|verbose|include|fail.*|no-.*|remote-name|compressed|basic|http[\d.]+|output|write-out|dump-header|cookie-jar|.*time.*|retry.*|max-redirs)$/;

export function parseCurl(pasted: string): CurlCommand {
  const [program = "", ...words] = splitWords(pasted);
  if (!/(^|[/\\])curl(\.exe)?$/i.test(program))
    throw new InputError("This is not a curl command. It must start with curl.");
  const command: Omit<CurlCommand, "url"> = { options: [], warnings: [] };
  const urls: string[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (!/^-./.test(word)) {
      urls.push(word);
      continue;
    }
    const isLong = word.startsWith("--");
    const [, long = "", attached] = /^--([^=]*)(?:=([\s\S]*))?$/.exec(word) ?? [];
    const name = isLong ? long : (SHORT[word.charAt(1)] ?? word.charAt(1));
    const rest = isLong ? attached : word.slice(2) || undefined;
    const takesValue = USED.test(name) || OTHERS_WITH_VALUE.test(name);
    // Short options run together, as in -sSL and -XPOST.
    if (!takesValue && !isLong && rest) words.unshift(`-${rest}`);
    const value = takesValue ? (rest ?? words.shift()) : "";
    if (value === undefined) throw new InputError(`${word} needs a value.`);
    if (name === "url") urls.push(value);
    else if (USED.test(name) || /^(get|head|globoff)$/.test(name)) command.options.push([name, value]);
    else if (!HARMLESS.test(name))
      command.warnings.push(`The option ${isLong ? `--${name}` : word.slice(0, 2)} was left out.`);
  }
  const [url, extra] = urls;
  if (url === undefined) throw new InputError("The command has no URL.");
  if (urls.includes("`"))
    throw new InputError("This is written for PowerShell. Paste it as bash or cmd would take it, or on one line.");
  if (extra !== undefined)
    throw new InputError("The command has more than one URL, or a value with a space that is not in quotes.");
  return { ...command, url };
}

/** The text before the first separator, and the text after it. */
export function cut(text: string, separator: string): Pair {
  const at = text.indexOf(separator);
  return at === -1 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)];
}

export const valuesOf = ({ options }: CurlCommand, names: RegExp): string[] =>
  options.filter(([name]) => names.test(name)).map(([, value]) => value);

export const has = ({ options }: CurlCommand, option: string): boolean => options.some(([name]) => name === option);
