/** Reads an answer that has a JSON event on each line, and gives the one of type "done". */
export async function readEvents<Event extends { type: string }>(
  { body }: Response,
  onEvent: (event: Exclude<Event, { type: "done" }>) => void,
): Promise<Extract<Event, { type: "done" }>> {
  const reader = (body as ReadableStream<BufferSource>).pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { done, value } = await reader.read().catch(() => ({ done: true, value: "" }));
    if (done) throw new Error("The connection to the studio was lost.");
    const lines = (rest + value).split("\n");
    rest = lines.pop() as string;
    for (const event of lines.filter(Boolean).map((line) => JSON.parse(line))) {
      if (event.type === "error") throw new Error(event.message);
      if (event.type === "done") return event;
      onEvent(event);
    }
  }
}
