export type Mask = (text: string) => string;

export const MASK = "[secret]";

/** Pieces and encodings shorter than this would hide ordinary words. A whole value is hidden at any length. */
export const SHORTEST_PIECE = 6;

/** Its base64 at each offset in a longer text, as in Basic authentication, less the letters that its neighbours share. */
export function inBase64(secret: string): string[] {
  const binary = Array.from(new TextEncoder().encode(secret), (byte) => String.fromCharCode(byte)).join("");
  const inside = [0, 1, 2].map((offset) =>
    btoa("\0".repeat(offset) + binary).slice(
      Math.ceil((offset * 4) / 3),
      Math.floor(((offset + binary.length) * 4) / 3),
    ),
  );
  return [btoa(binary).replace(/=+$/, ""), ...inside];
}

/** The forms in which a secret tends to reach an error or a log. */
function spellings(secret: string): string[] {
  const pieces = [
    secret.trim(),
    ...secret.split(/\r?\n/), // console.log prints a key with line breaks a line at a time
    URL.canParse(secret) ? new URL(secret).password : secret.slice(0, 10), // a JSON.parse error quotes that much
    ...inBase64(secret),
  ];
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  return [secret, ...pieces.filter((piece) => piece.length >= SHORTEST_PIECE)].flatMap((text) => {
    const inForm = new URLSearchParams({ "": text }).toString().slice(1);
    const inUrl = encodeURIComponent(new TextDecoder().decode(new TextEncoder().encode(text)));
    return [text, inJson(text), inJson(inJson(text)), text.replaceAll("\\", "\\\\"), inUrl, inForm];
  });
}

/** Makes a function that hides these secrets. Mask first and shorten afterwards, or the start of a secret can stay. */
export function createMask(secrets: readonly string[]): Mask {
  const forms = [...new Set(secrets.filter(Boolean).flatMap(spellings))];
  return (text) => {
    const spans: [start: number, end: number][] = [];
    for (const form of forms) {
      for (let at = text.indexOf(form); at !== -1; at = text.indexOf(form, at + form.length)) {
        spans.push([at, at + form.length]);
      }
    }
    return withoutSpans(text, spans, MASK);
  };
}

/** Spans that overlap get one `mark` together. */
export function withoutSpans(text: string, spans: [start: number, end: number][], mark: string): string {
  let output = "";
  let done = 0;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (start >= done) output += text.slice(done, start) + mark;
    done = Math.max(done, end);
  }
  return output + text.slice(done);
}

export function shorten(text: string, length: number): string {
  // Joining copies the start of the text. A plain slice of it would keep all the rest in memory too.
  return text.length <= length ? text : [text.slice(0, length), `… (${text.length - length} more characters)`].join("");
}
