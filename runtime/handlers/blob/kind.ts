import * as z from "zod";
import type { BlobHandler } from "../../definition/types";
import type { HandlerKind } from "../kind";

/** Bytes that are already in base64, which is how a result carries them. */
export class EncodedBytes {
  readonly base64: string;

  constructor(base64: string) {
    this.base64 = base64;
  }
}

export const blobKind: HandlerKind<BlobHandler> = {
  lists: ["resources"],
  shape: z.strictObject({ type: z.literal("blob"), base64: z.base64() }),
  run: ({ base64 }) => new EncodedBytes(base64),
};
