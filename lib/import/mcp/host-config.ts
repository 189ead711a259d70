// Reads what people paste to name an MCP server: its URL, a host's configuration, or the command that adds it to a host.

import JSON5 from "json5";
import { StudioError } from "@/lib/base/errors";
import { splitWords, VARIABLE } from "@/lib/import/curl/words";
import { isObject, type JsonObject, own } from "@/runtime/definition/json";

export interface Pasted {
  /** What the configuration calls it. */
  name: string | undefined;
  url: URL;
  headers: [string, string][];
}

const LISTS = ["mcpServers", "servers", "context_servers", "mcp"];
const URL_KEYS = ["url", "serverUrl", "httpUrl"];
const VALUED_OPTION = /^(-[ste]|--(scope|transport|env|timeout|description|client-id|callback-port))$/;
const BRIDGE = /(^|[/\\])mcp-remote(@[\w.-]+)?$/;
const PLACEHOLDER = /\$\{[^}]*\}|\{env:[^}]*\}|<[^<>]+>|\bYOUR[_-][A-Z_-]+|^(Bearer )?\$[A-Z_]+$/;
const WAYS = "Give the server's URL, or a host's configuration as JSON.";

const refusal = (message: string): StudioError => new StudioError("invalid", message);

const stdio = (command: string): StudioError =>
  refusal(
    `That server is the program ${command.slice(0, 100)}, which a host starts and talks to over stdio. A sandbox can start no program, since it would have the run of this machine. Run it elsewhere with its HTTP option, or behind a bridge such as supergateway, and give its URL.`,
  );

const isEntry = (value: unknown): value is JsonObject =>
  isObject(value) && [...URL_KEYS, "command"].some((key) => key in value);

function entriesIn(value: unknown, name?: string): [string | undefined, JsonObject][] {
  if (!isObject(value)) return [];
  if (isEntry(value)) return [[name ?? (typeof value.name === "string" ? value.name : undefined), value]];
  const list = LISTS.find((key) => isObject(value[key]) && !isEntry(value[key]));
  return list
    ? entriesIn(value[list])
    : Object.entries(value).filter((pair): pair is [string, JsonObject] => isEntry(pair[1]));
}

function fromWords(words: string[]): { url: string | undefined; headers: [string, string][] } {
  const given = words.flatMap((word, index) =>
    /^(--header|-H)$/.test(words[index - 1] ?? "") ? word : (/^--header=(.*)/s.exec(word)?.[1] ?? []),
  );
  const headers = given.map((header): [string, string] => [
    header.split(":", 1)[0] as string,
    header.slice(header.indexOf(":") + 1),
  ]);
  return { url: words.find((word) => /^https?:\/\//i.test(word)), headers };
}

function fromEntry(entry: JsonObject): ReturnType<typeof fromWords> {
  const url = URL_KEYS.map((key) => entry[key]).find((each) => typeof each === "string");
  if (url !== undefined)
    return { url, headers: Object.entries(Object(entry.headers)).map(([name, value]) => [name, String(value ?? "")]) };
  const words = [typeof entry.command === "string" ? entry.command.split(" ") : entry.command, entry.args ?? []]
    .flat()
    .map(String);
  if (!words.some((word) => BRIDGE.test(word))) throw stdio(words.slice(0, 3).join(" "));
  const filled = (word: string): string =>
    word.replace(/\$\{(\w+)\}/g, (all, name) => String(own(Object(entry.env), name) ?? all));
  return fromWords(words.map(filled));
}

function readJson(text: string, wanted: string | undefined): ReturnType<typeof fromWords> & Pick<Pasted, "name"> {
  let value: unknown;
  try {
    // Docs often show one member of the file, without the braces around it.
    value = JSON5.parse(text.startsWith("{") ? text : `{${text}\n}`);
  } catch (error) {
    const hint = /[“”]/.test(text) ? " It has curly quotes, as word processors make." : "";
    throw refusal(`The configuration is not valid JSON: ${(error as Error).message.replace("JSON5: ", "")}.${hint}`);
  }
  const entries = entriesIn(value).filter(([name]) => wanted === undefined || name === wanted);
  const [[name, entry] = [], ...others] = entries;
  if (!entry)
    throw refusal(`The configuration has no server${wanted === undefined ? "" : ` named ${wanted}`} with a "url".`);
  if (others.length > 0)
    throw Object.assign(refusal("The configuration has several servers. Choose one."), {
      details: { entries: entries.map(([each]) => each) },
    });
  return { name, ...fromEntry(entry) };
}

/** `claude mcp add` and its like take options, a name, and then a URL or a program. */
function readAddCommand(words: string[]): ReturnType<typeof readJson> {
  const [plain, headers]: [string[], string[]] = [[], []];
  for (let index = 0, option = ""; index < words.length; index++) {
    const word = words[index] as string;
    const isProgramsOwn = plain.length > 1 && !/^https?:/i.test(plain[1] as string);
    const isHeader = /^(--header|-H)$/.test(option) && /^[\w-]+:(?!\/\/)/.test(word);
    if (isProgramsOwn) plain.push(word);
    else if (isHeader) headers.push("-H", word);
    else if (word.startsWith("--header=")) headers.push(word);
    else if (word.startsWith("-")) {
      option = word;
      if (VALUED_OPTION.test(word)) index++;
    } else plain.push(word);
  }
  const [name, ...target] = plain;
  if (target.length === 0) throw refusal(WAYS);
  if (target[0]?.startsWith("{")) return { ...readJson(target[0], undefined), name };
  return {
    name,
    ...(/^https?:/i.test(target[0] as string) ? fromWords([...target, ...headers]) : fromEntry({ command: target })),
  };
}

function readCommand(text: string): ReturnType<typeof readJson> {
  if (text.startsWith("[")) throw refusal(`TOML is not read. ${WAYS}`);
  const words = splitWords(text).map((word) => word.replace(VARIABLE, "$${$1}"));
  if (words[1] === "mcp" && /^add(-json)?$/.test(words[2] ?? "")) return readAddCommand(words.slice(3));
  if (!/^(npx|uvx?|node|python3?|docker|bunx|deno|pipx|pnpm)$/.test(words[0] ?? "")) throw refusal(WAYS);
  return { name: undefined, ...fromEntry({ command: words }) };
}

/** `wanted` chooses among a configuration's servers, and `token` goes in place of any Authorization that it has. */
export function readPasted(given: string, wanted?: string, token?: string): Pasted {
  const text = given
    .replaceAll("\u00A0", " ")
    .trim()
    .replace(/^```\w*\s*|\s*```$/g, "");
  const bare = /^["'<]?((?:https?:\/\/|[\w.-]+\.[a-z]{2,}(?=[/:]|$))\S*?)["'>]?$/i.exec(text)?.[1];
  const {
    name,
    url: address = "",
    headers: listed,
  } = bare
    ? { name: undefined, url: /^https?:/i.test(bare) ? bare : `https://${bare}`, headers: [] }
    : /^[{"/]/.test(text)
      ? readJson(text.replace(/^((\/\/.*\n|\/\*[\s\S]*?\*\/)\s*)+/, ""), wanted)
      : readCommand(text);
  const bearer = token?.trim().replace(/^Bearer\s+/i, "");
  const all = listed.map(([key, value]): [string, string] => [key.trim(), value.trim()]);
  const headers: Pasted["headers"] = bearer
    ? [...all.filter(([key]) => !/^authorization$/i.test(key)), ["Authorization", `Bearer ${bearer}`]]
    : all;
  for (const [place, value] of [["The URL", address], ...headers.map(([key, value]) => [`The header ${key}`, value])]) {
    const found = PLACEHOLDER.exec(value as string)?.[0];
    if (found)
      throw refusal(
        `${place} has the placeholder ${found}. Put the real value there. A credential is kept as a locked secret.`,
      );
  }
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) throw refusal("The server's URL must start with https:// or http://.");
  return { name, url, headers };
}
