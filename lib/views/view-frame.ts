// The page in which the playground shows a view. It has no origin, and the view lies in a second frame inside it, so
// this page's policy also decides where the view may navigate.

import { lookup } from "node:dns/promises";
import { addressReach, nameReach, unbracketed } from "@/lib/base/network-policy";

export const VIEW_FRAME_PATH = "/api/v1/view-frame";

export interface Declared {
  connect: string[];
  resource: string[];
}

/**
 * The editor's browser can reach the company's network, so a view gets only named, public HTTPS origins. The certificate
 * then keeps a name that is later pointed inward from being answered.
 */
async function isPublic(origin: string, ownHosts: string[]): Promise<boolean> {
  const [, host] = /^(?:https|wss):\/\/([a-z\d.-]+)(?::\d{1,5})?$/i.exec(origin) ?? [];
  const hostname = host && URL.parse(`https://${host}`)?.hostname.replace(/\.$/, "");
  if (!hostname || nameReach(hostname) !== "public" || ownHosts.includes(hostname)) return false;
  const found = await lookup(unbracketed(hostname), { all: true }).catch(() => []);
  return found.length > 0 && found.every(({ address }) => addressReach(address) === "public");
}

function policyFor({ connect, resource }: Declared): string {
  const from = (...sources: string[]): string => [...sources, ...resource].join(" ");
  return [
    "sandbox allow-scripts allow-forms",
    "default-src 'none'",
    `script-src ${from("'unsafe-inline'")}`,
    `style-src ${from("'unsafe-inline'")}`,
    ...["img", "font", "media"].map((kind) => `${kind}-src ${from("data:", "blob:")}`),
    `connect-src ${connect.join(" ") || "'none'"}`,
    ...["frame-src 'none'", "form-action 'none'", "base-uri 'none'", "frame-ancestors 'self'"],
  ].join("; ");
}

/** It passes messages on in both directions, as the extension's sandbox proxy does. */
const page = (blocked: string[]): string => `<!doctype html>
<meta charset="utf-8">
<style>html,body,iframe{display:block;margin:0;border:0;width:100%;height:100%}</style>
<iframe title="View" sandbox="allow-scripts allow-forms"></iframe>
<script>
const frame = document.querySelector("iframe");
// The header is what blocks WebRTC. Chromium does so by ending the frame's process, and this gives an error first.
const prelude = "<script>delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection;<\\/script>";
addEventListener("message", ({ source, data }) => {
  const theme = data?.result?.hostContext?.theme ?? data?.params?.theme;
  if (source === parent && theme) document.documentElement.style.colorScheme = theme;
  if (source === parent && data?.method === "ui/notifications/sandbox-resource-ready") frame.srcdoc = data.params.html.replace(/^\\uFEFF?\\s*(<!doctype[^>]*>)?/i, (start) => start + prelude);
  else if (source === parent) frame.contentWindow.postMessage(data, "*");
  else if (source === frame.contentWindow && !String(data?.method).startsWith("ui/notifications/sandbox-")) parent.postMessage(data, "*");
});
const params = { blocked: ${JSON.stringify(blocked).replaceAll("<", "\\u003c")} };
parent.postMessage({ jsonrpc: "2.0", method: "ui/notifications/sandbox-proxy-ready", params }, "*");
</script>`;

/** `ownHosts` are the names at which the studio itself answers. */
export async function viewFrame(declared: Declared, ownHosts: string[]): Promise<Response> {
  const blocked: string[] = [];
  // One at a time, since each look-up holds one of the few threads that all of them share.
  for (const origin of new Set([...declared.connect, ...declared.resource]))
    if (!(await isPublic(origin, ownHosts))) blocked.push(origin);
  const kept = (origins: string[]): string[] => origins.filter((origin) => !blocked.includes(origin));
  const allowed = { connect: kept(declared.connect), resource: kept(declared.resource) };
  const origins = [...allowed.connect, ...allowed.resource].map((origin) => `"${origin.replace(/^wss:/i, "https:")}"`);
  return new Response(page(blocked), {
    headers: {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": policyFor(allowed),
      // These cover the connections that a content policy does not: WebRTC, and hints to connect early.
      "connection-allowlist": `(${origins.join(" ")});webrtc=block`,
      "x-dns-prefetch-control": "off",
    },
  });
}
