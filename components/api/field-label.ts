import { own } from "@/runtime/definition/json";

/** What the forms call a key, where that is not the key in words. An empty label marks a key that only holds others. */
const LABELS: Record<string, string> = {
  access: "Who can call",
  allowedOrigins: "Web pages that may call it",
  apis: "API",
  auth: "Sign-in",
  baseUrl: "Base URL",
  callsPerMinute: "Calls a minute",
  confirm: "Question",
  dependencies: "Packages",
  env: "Variables",
  expiresAt: "Expiry",
  fixed: "Fixed value",
  inputSchema: "Inputs",
  logPersonal: "Logging people's own data",
  members: "Admitted people",
  mimeType: "MIME type",
  outputSchema: "Outputs",
  properties: "",
  select: "Keep only",
  source: "Code",
  timeoutMs: "Time limit",
  uri: "URI",
  uriTemplate: "URI template",
  url: "URL",
};

/** These hold names that the author chose, which are shown as they are. */
const HOLD_NAMES = /^(apis|arguments|completions|cookies|dependencies|env|files|fixed|headers|properties|query)$/;

const inWords = (key: string): string =>
  key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/^./, (letter) => letter.toUpperCase());

/** A path into a definition or a request, as the forms name it: "Inputs › city › Description". */
export function fieldLabel(path: string[]): string {
  const labels = path.map((key, index) => {
    if (/^\d+$/.test(key)) return `entry ${Number(key) + 1}`;
    return HOLD_NAMES.test(path[index - 1] ?? "") ? key : (own(LABELS, key) ?? inWords(key));
  });
  return labels.filter(Boolean).join(" › ");
}
