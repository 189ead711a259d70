import { useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useServer } from "@/components/draft/draft-context";
import { Checkbox, Select } from "@/components/ui/inputs";
import { useStored } from "@/components/ui/use-stored";
import { RunBar } from "./run-bar";
import { useModelRun } from "./use-model-run";

/** Chooses the models and how often each is asked, and runs the evals. */
export function EvalControls({ models: known }: { models: string[] }): ReactNode {
  const [{ name }, client, run] = [useServer(), useQueryClient(), useModelRun("eval-runs")];
  const [chosen, choose] = useStored<string[] | undefined>("eval models", undefined);
  const [times, setTimes] = useStored("eval times", 3);
  const models = chosen ? known.filter((each) => chosen.includes(each)) : known.slice(0, 1);
  const start = async (): Promise<void> => {
    if (await run.start({ models, times })) await client.invalidateQueries({ queryKey: [name, "eval-runs"] });
  };
  return (
    <>
      <fieldset disabled={Boolean(run.progress)} className="flex min-w-0 flex-wrap items-center gap-x-4">
        {known.map((model) => (
          <Checkbox
            key={model}
            checked={models.includes(model)}
            onChange={({ target }) =>
              choose(target.checked ? [...models, model] : models.filter((each) => each !== model))
            }
          >
            <span className="truncate font-mono text-xs">{model}</span>
          </Checkbox>
        ))}
        <Select
          aria-label="Times"
          className="ml-auto"
          value={times}
          onChange={({ target }) => setTimes(Number(target.value))}
        >
          {[1, 3, 5, 10, 20].map((count) => (
            <option key={count} value={count}>
              {count === 1 ? "Once" : `${count} times`} each
            </option>
          ))}
        </Select>
      </fieldset>
      <RunBar route="eval-runs" body={{ models, times }} label="Run evals" run={run} onStart={start} />
    </>
  );
}
