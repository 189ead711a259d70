import { Buffer } from "node:buffer";
import type { IncomingMessage } from "node:http";
import { limits } from "../definition/limits";

const decoder = new TextDecoder();

export type BodyFault = "too_large" | "no_room" | "cut_short";

/**
 * Reads a request of `node:http` as text. `hasRoom` hears of each growth with the new size, and can stop the reading.
 * The rest of a refused body is read and dropped, since a client that is still sending would otherwise never learn why.
 */
export function readBody(
  request: IncomingMessage,
  hasRoom: (size: number) => boolean = () => true,
): Promise<{ text: string } | BodyFault> {
  return new Promise((resolve) => {
    if (Number(request.headers["content-length"]) > limits.requestBytes) return resolve("too_large");
    if (request.destroyed) return resolve("cut_short");
    let chunks: Buffer[] | undefined = [];
    let size = 0;
    const settle = (outcome: { text: string } | BodyFault): void => {
      chunks = undefined;
      resolve(outcome);
    };
    request.on("data", (chunk: Buffer) => {
      if (!chunks) return;
      size += chunk.length;
      if (size > limits.requestBytes) settle("too_large");
      else if (!hasRoom(size)) settle("no_room");
      else chunks.push(chunk);
    });
    request.on(
      "end",
      () => chunks && settle({ text: decoder.decode(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)) }),
    );
    request.on("error", () => settle("cut_short"));
  });
}
