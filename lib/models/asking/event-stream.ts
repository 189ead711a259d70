import { isStudioError } from "@/lib/base/errors";
import { log } from "@/lib/base/log";
import { ProviderError } from "./provider-error";

const HEARTBEAT_MS = 15_000;

export interface ErrorEvent {
  type: "error";
  message: string;
}

/** Answers with a JSON event on each line. The last is what `work` returns, or an error. `work` is aborted if the reader leaves. */
export function eventStream<Event>(
  work: (send: (event: Event) => void, signal: AbortSignal) => Promise<Event>,
): Response {
  const left = new AbortController();
  const failure = (error: unknown): ErrorEvent => {
    if (error instanceof ProviderError || isStudioError(error)) return { type: "error", message: error.message };
    if (!left.signal.aborted) log.error({ err: error }, "Asking a model failed");
    return { type: "error", message: "Something went wrong in the studio. Its log has the cause." };
  };
  const body = new ReadableStream<Uint8Array>({
    start(stream) {
      const write = (line: string): void => void (left.signal.aborted || stream.enqueue(Buffer.from(`${line}\n`)));
      // A proxy closes a connection that stays silent.
      const heartbeat = setInterval(write, HEARTBEAT_MS, "");
      write("");
      void work((event) => write(JSON.stringify(event)), left.signal)
        .catch(failure)
        .then((last) => {
          clearInterval(heartbeat);
          write(JSON.stringify(last));
          if (!left.signal.aborted) stream.close();
          left.abort();
        });
    },
    cancel: () => left.abort(),
  });
  return new Response(body, { headers: { "content-type": "application/x-ndjson", "x-accel-buffering": "no" } });
}
