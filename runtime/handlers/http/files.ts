import { Buffer } from "node:buffer";
import { isFileInput } from "../../definition/file-input";
import { CallFailure } from "../../server/failure";

const OCTETS = "application/octet-stream";

/** Line breaks, the URL alphabet and the start of a data: URL are accepted, since models and tools write all three. */
function decode(name: string, given: string): Buffer<ArrayBuffer> {
  const base64 = given.replace(/^data:[^,]*;base64,|\s+/g, "").replace(/={1,2}$/, "");
  // The decoder would pass over what it does not know, and send the rest.
  if (/[^\w+/-]/.test(base64) || base64.length % 4 === 1)
    throw new CallFailure("invalid_arguments", `The file ${name} is not in base64.`);
  return Buffer.from(base64, "base64");
}

/** The file that a value is, if it is one. `fallbackType` is for one that names no type. */
export function asFile(value: unknown, fallbackType = OCTETS): File | undefined {
  if (isFileInput(value))
    return new File([decode(value.name, value.base64 ?? "")], value.name, { type: value.mimeType || fallbackType });
  if (value instanceof Blob)
    return new File([value], (value as File).name ?? "blob", { type: value.type || fallbackType });
  const isBytes = value instanceof ArrayBuffer || ArrayBuffer.isView(value);
  return isBytes ? new File([value as ArrayBuffer], "blob", { type: fallbackType }) : undefined;
}
