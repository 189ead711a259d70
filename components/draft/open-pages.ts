import { newRowId } from "./edits";

const ANSWER_MS = 1_500;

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

/** Which of these pages are open. One that is too busy to answer is taken for closed, and its edits are then saved by both. */
export function openPages(among: string[]): Promise<string[]> {
  const open = new Set<string>();
  const signal = AbortSignal.timeout(ANSWER_MS);
  return new Promise((resolve) => {
    const onAnswer = ({ data }: MessageEvent): void => {
      if (among.includes(data.page) && open.add(data.page).size === among.length) resolve(among);
    };
    signal.addEventListener("abort", () => resolve([...open]));
    joinOpenPages().addEventListener("message", onAnswer, { signal });
    joinOpenPages().postMessage("who");
  });
}
