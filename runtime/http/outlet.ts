export type Chunk = string | Uint8Array;

/** Where the bytes of one HTTP response go. Writing never waits: an outlet closes itself if its client reads too little. */
export interface Outlet {
  /** `mostUnread` is a tighter bound for this response alone. */
  open(status: number, headers: Record<string, string | number>, mostUnread?: number): void;
  write(chunk: Chunk): void;
  end(chunk?: Chunk): void;
  /** The listener hears if the client goes away before the end, at once if it has already gone. */
  onGone(listener: () => void): void;
}

/** Sends a whole Response. It is read as fast as it is made, so that all that is unread lies in the outlet. */
export async function pipeResponse(
  { status, headers, body }: Response,
  outlet: Outlet,
  mostUnread?: number,
): Promise<void> {
  outlet.open(status, Object.fromEntries(headers), mostUnread);
  if (!body) return outlet.end();
  const reader = body.getReader();
  outlet.onGone(() => void reader.cancel());
  for (let read = await reader.read(); !read.done; read = await reader.read()) outlet.write(read.value);
  outlet.end();
}
