import { useEffect, useRef, useState } from "react";
import { toast } from "sonner";
import { useServer } from "@/components/draft/draft-context";
import type { ItemRow } from "@/components/draft/edits";
import type { JsonObject } from "@/runtime/definition/json";
import type { Target } from "./mcp-client";
import { type Run, runItem } from "./run";

export interface Runner {
  run: Run | undefined;
  running: boolean;
  start(target: Target, row: ItemRow, args: JsonObject): Promise<Run["end"]>;
  cancel(): void;
}

export function useRun(): Runner {
  const server = useServer();
  const [run, setRun] = useState<Run>();
  const controller = useRef<AbortController>(undefined);
  useEffect(() => () => controller.current?.abort(), []);
  const running = run !== undefined && !run.end;

  const start: Runner["start"] = async (target, row, args) => {
    if (running) return void toast("The last run has not ended. Wait for it, or cancel it.", { id: "running" });
    controller.current = new AbortController();
    const { signal } = controller.current;
    return runItem(
      server,
      { target, row, args },
      signal,
      (now) => controller.current?.signal === signal && setRun(now),
    );
  };
  return { run, running, start, cancel: () => controller.current?.abort("cancel") };
}
