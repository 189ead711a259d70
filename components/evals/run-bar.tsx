import { useQuery } from "@tanstack/react-query";
import { Square } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { useServerData } from "@/components/api/server-data";
import type { EvalPlan } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/states";
import type { ModelRun } from "./use-model-run";

interface RunBarProps {
  route: "eval-runs" | "improvements";
  body: object;
  label: string;
  run: ModelRun<unknown>;
  onStart(): void;
}

/** Says how many requests a run would make, starts it, and shows how far it is. */
export function RunBar({ route, body, label, run: { progress, error, stop }, onStart }: RunBarProps): ReactNode {
  const [{ name }, { revision }] = [useServer(), useDraft()];
  const live = useServerData("versions").data?.versions.find((version) => version.live)?.number;
  const { data: plan, error: refusal } = useQuery({
    queryKey: [name, route, "plan", body, revision, live],
    queryFn: () => api<EvalPlan>("POST", `/servers/${name}/${route}`, { ...body, dryRun: true }),
    retry: false,
    gcTime: 0,
  });
  const count = plan && `${plan.requests.toLocaleString("en")} ${plan.requests === 1 ? "request" : "requests"}`;
  const cost = plan && `It makes ${plan.requests > plan.attempts + 1 ? "up to " : ""}${count}.`;
  return (
    <>
      <div className="flex items-center gap-2">
        <p role="status" aria-label="Requests" className="min-w-0 flex-1 text-muted tabular-nums">
          {progress
            ? progress.of
              ? `${progress.done} of ${progress.of} done…`
              : "Asking…"
            : (refusal?.message ?? cost)}
        </p>
        {progress ? (
          <Button key="stop" icon={Square} onClick={({ detail }) => detail < 2 && stop()}>
            Stop
          </Button>
        ) : (
          <Button key="start" variant="primary" disabled={!plan || Boolean(refusal)} onClick={onStart}>
            {label}
          </Button>
        )}
      </div>
      {error && <Notice tone="bad">{error}</Notice>}
    </>
  );
}
