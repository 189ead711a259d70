// A view's end of the MCP Apps protocol. The official client is some 230 kB, and a view needs only these few messages.

import type { ViewHost, ViewProps } from "../../definition/authoring";

interface ToolResult {
  content?: { type: string; text?: string }[];
  structuredContent?: unknown;
  isError?: boolean;
}

interface HostContext {
  theme?: "light" | "dark";
  styles?: { variables?: Record<string, string | undefined> };
}

export type Props = ViewProps<Record<string, unknown>, unknown>;

const PROTOCOL_VERSION = "2026-01-26";

const waiting = new Map<unknown, { resolve(result: unknown): void; reject(error: Error): void }>();
const listeners: ((props: Props) => void)[] = [];
let lastId = 0;
let theme: Props["theme"] = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
let args: Props["args"] = {};
let latest: { result: unknown } | undefined;

const post = (message: object): void => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

function request(method: string, params: object): Promise<unknown> {
  return new Promise((resolve, reject) => {
    waiting.set(++lastId, { resolve, reject });
    post({ id: lastId, method, params });
  });
}

const textOf = ({ content = [] }: ToolResult): string => content.flatMap(({ text }) => text ?? []).join("\n");

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** A list comes as text alone or, for a host of 2025, also wrapped in an object. */
function valueIn(result: ToolResult): unknown {
  const [{ structuredContent }, fromText] = [result, parsed(textOf(result))];
  const isWrapped = Array.isArray(fromText) && Object.keys(structuredContent ?? {}).join() === "result";
  return isWrapped ? fromText : (structuredContent ?? fromText);
}

const isStillRunning = (result: ToolResult): boolean => textOf(result).includes("Call check_background_task with");

/** Says something in place of the view, or above it. An author's own HTML may have no place for that. */
export function say(text: string, isError = false): void {
  const note = document.getElementById("note");
  note?.setAttribute("role", isError ? "alert" : "status");
  note?.replaceChildren(text);
}

export const showError = (error: unknown): void => say(error instanceof Error ? error.message : String(error), true);

export const host: ViewHost = {
  async callTool(name, given) {
    const call = (params: object) => request("tools/call", params) as Promise<ToolResult>;
    let result = await call({ name, arguments: given ?? {} });
    while (isStillRunning(result))
      result = await call({ name: "check_background_task", arguments: { id: Object(result.structuredContent).id } });
    if (result.isError) throw new Error(textOf(result));
    return valueIn(result);
  },
  openLink: (url) => void request("ui/open-link", { url }).catch(showError),
};

function tell(listener: (props: Props) => void): void {
  if (latest) listener({ ...host, ...latest, args, theme });
}

/** The listener is called with the tool's result, and again when that or the theme changes. */
export function onResult(listener: (props: Props) => void): void {
  listeners.push(listener);
  tell(listener);
}

function follow({ theme: given, styles }: HostContext = {}): void {
  const { style, dataset } = document.documentElement;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) style.setProperty(name, value ?? null);
  if (!given) return;
  const isNew = given !== theme;
  theme = given;
  dataset.theme = given;
  style.colorScheme = given;
  if (isNew) listeners.forEach(tell);
}

function takeResult(result: ToolResult): void {
  const text = textOf(result);
  // A task that a host without the extension was only told of has no result to show yet.
  if (result.isError || isStillRunning(result)) return say(text, result.isError);
  say("");
  latest = { result: valueIn(result) };
  listeners.forEach(tell);
}

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params, result, error } = data;
  if (method === undefined) {
    if (error) waiting.get(id)?.reject(new Error(error.message));
    else waiting.get(id)?.resolve(result);
    waiting.delete(id);
  } else if (method === "ping" || method === "ui/resource-teardown") post({ id, result: {} });
  else if (id !== undefined) post({ id, error: { code: -32_601, message: "Method not found" } });
  else if (method === "ui/notifications/tool-input") args = params?.arguments ?? {};
  else if (method === "ui/notifications/tool-result") takeResult(params);
  else if (method === "ui/notifications/tool-cancelled") say("The call was cancelled.");
  else if (method === "ui/notifications/host-context-changed") follow(params);
});

say("Waiting for the result…");
request("ui/initialize", {
  appInfo: { name: "mortise-view", version: "1.0.0" },
  appCapabilities: {},
  protocolVersion: PROTOCOL_VERSION,
}).then((answer) => {
  follow((answer as { hostContext?: HostContext }).hostContext);
  post({ method: "ui/notifications/initialized", params: {} });
  const height = (): number => Math.ceil(document.documentElement.getBoundingClientRect().height);
  new ResizeObserver(() => post({ method: "ui/notifications/size-changed", params: { height: height() } })).observe(
    document.documentElement,
  );
}, showError);
