import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";

/** Large, because many hosts read only the first page. */
const PAGE = 1_000;

export function pageOf<T>(all: T[], cursor: string | undefined): { entries: T[]; nextCursor?: string } {
  const start = cursor === undefined ? 0 : Number(/^from-(\d{1,6})$/.exec(cursor)?.[1]);
  if (Number.isNaN(start))
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, "The cursor is not one that this server gave.");
  return {
    entries: all.slice(start, start + PAGE),
    ...(start + PAGE < all.length && { nextCursor: `from-${start + PAGE}` }),
  };
}
