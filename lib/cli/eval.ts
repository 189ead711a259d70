import { StudioError } from "@/lib/base/errors";
import type { RunEvent } from "@/lib/models/asking/models";
import type { Plan } from "@/lib/models/eval-plan";
import type { LastRun } from "@/lib/models/last-run";
import { describeMiss, describeRate } from "@/runtime/definition/evals";
import { readEvents } from "@/runtime/definition/events";
import { Connection, type ConnectionFlags, serverPath } from "./connection";
import { chosenName } from "./folder";
import { requirePushed } from "./test";

interface EvalFlags extends ConnectionFlags {
  model?: string[];
  times?: string;
  min: string;
  live: boolean;
  dryRun?: boolean;
  json?: boolean;
}

/** A model's words must not steer the terminal. */
const plain = (text: string): string => text.replace(/[\p{Cc}\s]+/gu, " ");

function print({ results, models, totals, liveVersion, usage }: LastRun): void {
  for (const { prompt, tool, draft, live } of results) {
    console.log(`${plain(prompt).slice(0, 80)} → ${tool ?? "no tool"}`);
    for (const model of models) {
      const [outcome, onLive] = [draft[model], live?.[model]];
      if (!outcome) continue;
      const notes = [...outcome.misses.map(describeMiss), ...(outcome.error ? [outcome.error] : [])];
      const beside = onLive ? `; v${liveVersion}: ${describeRate(onLive)}` : "";
      console.log(`  ${plain([`${model}: ${describeRate(outcome)}`, ...notes].join(", "))}${beside}`);
    }
  }
  const beside = totals.live ? `, and v${liveVersion} ${describeRate(totals.live)}` : "";
  console.log(`The draft passed ${describeRate(totals.draft)}${beside}.`);
  console.log(`${usage.requests} requests, ${usage.inputTokens} tokens in, ${usage.outputTokens} out.`);
}

export async function runEvals(given: string | undefined, flags: EvalFlags): Promise<void> {
  const least = Number(/^(\d+(?:\.\d+)?)%?$/.exec(flags.min)?.[1]);
  // A share such as 0.9 would let almost every run pass.
  if (!(least === 0 || (least > 1 && least <= 100)))
    throw new StudioError("invalid", "--min takes a percentage, such as 90.");
  const [studio, path] = [new Connection(flags), serverPath(chosenName(given))];
  if (given === undefined)
    await requirePushed(
      studio,
      "The evals run on the studio's draft, which differs from this folder. Push or pull first.",
    );
  const times = flags.times === undefined ? undefined : Number(flags.times);
  const body = { models: flags.model, times, live: flags.live };
  const plan: Plan = await (await studio.request("POST", `${path}/eval-runs`, { ...body, dryRun: true })).json();
  console.error(`This makes ${plan.requests > plan.attempts ? "up to " : ""}${plan.requests} requests.`);
  if (flags.dryRun) return;
  const response = await studio.request("POST", `${path}/eval-runs`, body, {}, Number.POSITIVE_INFINITY);
  const { type: _, ...run } = await readEvents<RunEvent<LastRun>>(response, () => {}).catch(({ message }) => {
    throw new StudioError("unavailable", plain(message));
  });
  if (flags.json) console.log(JSON.stringify(run, null, 2));
  else print(run);
  const { passed, failed, errors } = run.totals.draft;
  if (errors > 0 || 100 * passed < least * (passed + failed)) process.exitCode = 1;
}
