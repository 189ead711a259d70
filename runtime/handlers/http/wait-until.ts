import { setTimeout as sleep } from "node:timers/promises";
import jmespath from "jmespath";
import type { Json } from "../../definition/authoring";
import type { HttpHandler, WaitUntil } from "../../definition/types";
import type { HandlerContext } from "../../server/context";
import { blockedHost, CallFailure } from "../../server/failure";
import { isTruthy } from "./answer";
import { jobValuesIn } from "./faults";
import { queryValue } from "./url";

const EVERY_MS = 2_000;
/** This many askings in a row may fail in a way that can pass, before the wait gives up. */
const MOST_FAILURES = 10;

/** One answer about a job. `value` is what the tool would return for it. */
export interface JobAnswer {
  value: unknown;
  json?: unknown;
  /** Its Location, if that is on the origin that was asked. */
  location?: string;
}

/** Where to ask: an address that the API gave, or the values for the author's own. */
export type JobAddress = { location?: string; path?: Record<string, Json> };

export interface Job {
  start(): Promise<JobAnswer>;
  ask(address: JobAddress): Promise<JobAnswer>;
  /** A saved test has its answers already, and does not wait between them. */
  isReplayed: boolean;
}

/** The API is busy or away, and may be back at the next asking. */
const mayPass = (error: unknown): boolean =>
  error instanceof CallFailure ? /^The API answered (408|429|5\d\d)\b/.test(error.message) : !blockedHost(error);

/** Fills in the {expressions} of a URL's query. Those of its path are filled in as any request's are. */
export const withQueryValues = (url: string, values: JobAddress["path"] = {}): string =>
  url.replace(/(?<=\?.*)(?<!\{)\{([^{}]+)\}/g, (all, name) =>
    Object.hasOwn(values, name) ? queryValue(values[name]) : all,
  );

function addressIn({ json, location }: JobAnswer, { path = {}, waitUntil }: HttpHandler): JobAddress {
  const url = waitUntil?.url;
  if (url !== undefined) {
    const values = jobValuesIn(url)
      .filter((name) => !Object.hasOwn(path, name))
      .map((name) => [name, jmespath.search(json ?? null, name)]);
    const [absent] = values.find(([, value]) => value === null) ?? [];
    if (absent)
      throw new CallFailure("error", `The job was started, but the answer has no ${absent} to ask about it by.`);
    return { path: Object.fromEntries(values) };
  }
  if (location) return { location };
  throw new CallFailure(
    "error",
    "The job was started, but the answer has no Location on the API's own host. Set the URL to ask.",
  );
}

/** Starts a job and asks about it until the condition holds. A task that resumes does not start it again. */
export async function waitForJob(job: Job, handler: HttpHandler, context: HandlerContext): Promise<unknown> {
  const { condition, url, everyMs = EVERY_MS, progress } = handler.waitUntil as WaitUntil;
  const holds = ({ json }: JobAnswer): boolean => isTruthy(jmespath.search(json ?? null, condition));
  /** The answer that starts a job often lacks the fields that a function in the condition needs. */
  function holdsAtOnce(first: JobAnswer): boolean {
    try {
      return holds(first);
    } catch {
      return false;
    }
  }
  let ask = job.start;
  let isNew = false;
  // A GET with no other address to ask is its own question.
  if (url !== undefined || !/^GET$/i.test(handler.method)) {
    const started = (await context.once("mortise-job", async () => {
      isNew = true;
      const first = await job.start();
      return (holdsAtOnce(first) ? { value: first.value } : addressIn(first, handler)) as Json;
    })) as JobAddress | { value: unknown };
    if ("value" in started) return started.value;
    ask = () => job.ask(started);
  }
  for (let [asked, failures] = [0, 0]; ; asked++) {
    if ((isNew || asked > 0) && !job.isReplayed) await sleep(everyMs, undefined, { signal: context.signal });
    const answer = await ask().catch((error) => {
      if (context.signal.aborted || !mayPass(error) || ++failures > MOST_FAILURES) throw error;
    });
    if (!answer) continue;
    failures = 0;
    if (holds(answer)) return answer.value;
    const shown = progress ? jmespath.search(answer.json ?? null, progress) : null;
    if (typeof shown === "number") context.progress(shown);
    else if (typeof shown === "string") context.progress(asked + 1, undefined, shown);
  }
}
