import { isUtf8 } from "node:buffer";

const TEXT_TYPES =
  /^text\/|^application\/.*(json|\bxml\b|yaml|(java|ecma)script|urlencoded|graphql|\b(csv|tsv|toml|sql|jwt|x-sh)\b)/;
/** Some servers add a charset to every answer, these too. */
const NEVER_TEXT = /^(image|audio|video|font)\/|pdf|zip|openxmlformats|opendocument|octet-stream/;

/** Whether a Content-Type, in lower case, says that its body is text. */
export const isTextual = (contentType: string): boolean =>
  contentType === "" ||
  TEXT_TYPES.test(contentType.replace(/;.*/, "")) ||
  (/;\s*charset="?(?!binary)\w/.test(contentType) && !NEVER_TEXT.test(contentType));

/** A label that is no charset, such as MySQL's utf8mb4, gives undefined. */
function decoderFor(label: string | undefined): TextDecoder | undefined {
  try {
    return label === undefined ? undefined : new TextDecoder(label);
  } catch {
    return undefined;
  }
}

/** A body's text, or undefined if it is bytes. A body that was `cut` may end inside a character. */
export function textOf(bytes: Buffer, contentType: string, cut: boolean): string | undefined {
  if (!isTextual(contentType)) return undefined;
  const label = /charset="?([\w-]+)/.exec(contentType)?.[1];
  const decoder = decoderFor(label) ?? new TextDecoder();
  const isDoubtful = label === "binary" || !TEXT_TYPES.test(contentType.replace(/;.*/, ""));
  const isBytes =
    isDoubtful &&
    decoder.encoding === "utf-8" &&
    (bytes.includes(0) || (label !== undefined && !cut && !isUtf8(bytes)));
  return isBytes ? undefined : decoder.decode(bytes);
}
