import { newRowId } from "./edits";

const ANSWER_MS = 200;

/** It is new at each load, so that a duplicated tab cannot share one with its original. */
export const THIS_PAGE = newRowId();

let channel: BroadcastChannel | undefined;

/** From now on, this page answers the others of its browser when they ask who is open. */
export function joinOpenPages(): BroadcastChannel {
  if (channel) return channel;
  channel = new BroadcastChannel("mortise:pages");
  channel.addEventListener("message", ({ data }) => data === "who" && channel?.postMessage({ page: THIS_PAGE }));
  return channel;
}

/** A page that is too busy to answer is taken for closed, and its edits are then saved by both. */
export async function openPages(): Promise<string[]> {
  const pages: string[] = [];
  const signal = AbortSignal.timeout(ANSWER_MS);
  joinOpenPages().addEventListener("message", ({ data }) => data.page && pages.push(data.page), { signal });
  joinOpenPages().postMessage("who");
  await new Promise((resolve) => signal.addEventListener("abort", resolve));
  return pages;
}
