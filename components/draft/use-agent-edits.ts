import { useEffect } from "react";
import { api } from "@/components/api/client";
import type { DraftStore } from "./draft-store";

const LOOK_MS = 3_000;

/** People's edits are taken in when the window gets the focus. An agent works while its person watches from another window. */
export function useAgentEdits(name: string, store: DraftStore): void {
  useEffect(() => {
    async function look(): Promise<void> {
      if (document.hidden) return;
      const { revision, agent } = await api<{ revision: number; agent?: string }>("GET", `/servers/${name}/revision`);
      if (agent !== undefined && revision > store.getState().revision) await store.refresh();
    }
    // A studio that is away shows in the save status.
    const timer = setInterval(() => look().catch(() => {}), LOOK_MS);
    return () => clearInterval(timer);
  }, [name, store]);
}
