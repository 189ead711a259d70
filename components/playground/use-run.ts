import { useEffect, useRef, useState } from "react";
import { api } from "@/components/api/client";
import type { CallEntry } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import type { ItemRow } from "@/components/workbench/item-edits";
import type { JsonObject } from "@/runtime/definition/json";
import { callItem, type Exchange } from "./mcp-client";

export interface Run extends Exchange {
  /** From the call log. A trace never travels in an MCP result. */
  entry?: CallEntry;
}

export interface Runner {
  run: Run | undefined;
  running: boolean;
  start(args: JsonObject): Promise<void>;
  cancel(): void;
}

export function useRun(row: ItemRow): Runner {
  const { name, store } = useServer();
  const [run, setRun] = useState<Run>();
  const [running, setRunning] = useState(false);
  const controller = useRef<AbortController>(undefined);
  useEffect(() => () => controller.current?.abort(), []);

  const start = async (args: JsonObject): Promise<void> => {
    if (running) return;
    controller.current = new AbortController();
    setRunning(true);
    try {
      // Run means "run what I see now".
      await store.flush();
      const exchange = await callItem(`/mcp/${name}/draft`, row, args, controller.current.signal);
      const entry = exchange.callId
        ? await api<CallEntry>("GET", `/servers/${name}/calls/${exchange.callId}`).catch(() => undefined)
        : undefined;
      setRun({ ...exchange, entry });
    } catch (error) {
      setRun({
        error: `The draft could not be saved, so it was not run. ${(error as Error).message}`,
        durationMs: 0,
        wire: [],
      });
    } finally {
      setRunning(false);
    }
  };
  return { run, running, start, cancel: () => controller.current?.abort() };
}
