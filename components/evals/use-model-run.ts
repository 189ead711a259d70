import { useEffect, useRef, useState } from "react";
import { apiEvents } from "@/components/api/client";
import type { RunEvent } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";

export interface ModelRun<Result> {
  /** It is there while the run goes on. */
  progress: { done: number; of?: number } | undefined;
  error: string | undefined;
  /** It gives nothing if the run failed or was stopped. */
  start(body: object): Promise<Result | undefined>;
  stop(): void;
}

/** A run that asks models. It is stopped when its screen is left, so that nothing is spent unseen. */
export function useModelRun<Result>(route: "eval-runs" | "improvements"): ModelRun<Result> {
  const { name, store } = useServer();
  const [progress, setProgress] = useState<ModelRun<Result>["progress"]>();
  const [error, setError] = useState<string>();
  const controller = useRef<AbortController>(undefined);
  useEffect(() => () => controller.current?.abort(), []);
  const start = async (body: object): Promise<Result | undefined> => {
    controller.current = new AbortController();
    const { signal } = controller.current;
    setError(undefined);
    setProgress({ done: 0 });
    try {
      await store.flush();
      return (await apiEvents<RunEvent<object>>(`/servers/${name}/${route}`, body, signal, setProgress)) as Result;
    } catch (failure) {
      if (!signal.aborted) setError((failure as Error).message);
      return undefined;
    } finally {
      setProgress(undefined);
    }
  };
  return { progress, error, start, stop: () => controller.current?.abort() };
}
