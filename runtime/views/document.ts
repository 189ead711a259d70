/** Each colour is the host's if it gives one, and otherwise suits the theme. */
const STYLES = `:root{color-scheme:light dark;
--text:var(--color-text-primary,light-dark(#1a1b1f,#e8e9ec));--muted:var(--color-text-secondary,light-dark(#61636e,#9b9eaa));
--line:var(--color-border-primary,light-dark(#e3e3e8,#33353c));--hover:var(--color-background-secondary,light-dark(#f1f1f4,#24262b));
--link:var(--color-text-info,light-dark(#4a54d1,#9099ff));--bad:var(--color-text-danger,light-dark(#bf2530,#ff8085))}
*{box-sizing:border-box}body{margin:0;padding:12px;color:var(--text);font:13px/1.5 var(--font-sans,system-ui,sans-serif)}
a{color:var(--link)}button{font:inherit;color:inherit;background:none;cursor:pointer;border:1px solid var(--line);border-radius:6px;padding:2px 8px}
button:hover{background:var(--hover)}button:disabled{opacity:.5;cursor:default}
.note{margin:0;color:var(--muted);white-space:pre-wrap;overflow-wrap:anywhere}.note:empty{display:none}.note[role=alert]{color:var(--bad)}`;

/** esbuild escapes a closing tag. This is the other text that can keep a script element from ending. */
export const scriptElement = (code: string): string => `<script>${code.replaceAll("<!--", "\\x3C!--")}</script>`;

/** An author's settings, as a script that no text in them can end. */
export const settingsScript = (settings: object): string =>
  `globalThis.viewSettings=JSON.parse(${JSON.stringify(JSON.stringify(settings)).replaceAll("<", "\\u003c")});`;

export function viewDocument(scripts: string[], css = ""): string {
  return `<!doctype html><html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1"><style>${STYLES}\n${css}</style></head><body><p id="note" class="note"></p><div id="root"></div>${scripts.map(scriptElement).join("")}</body></html>`;
}
