import { StudioError } from "@/lib/base/errors";
import type { Definition } from "@/runtime/definition/types";

/** On a server with `toolSearch`, a model may search this often before it must choose. */
export const MOST_SEARCHES = 2;
const MOST_REQUESTS = 2_000;

/** What a run will cost. It is known before anything is sent. */
export interface Plan {
  /** One attempt puts one eval to one model. */
  attempts: number;
  /** The most that it makes, apart from those that are sent again after a rate limit or an outage. */
  requests: number;
}

/** `offered` are the definitions that each eval is tried on, and `extra` the requests that are no attempts. */
export function planOf({ evals = [] }: Definition, offered: Definition[], rounds: number, extra = 0): Plan {
  if (evals.length === 0) throw new StudioError("invalid", "This server has no evals.");
  const each = offered.reduce((sum, { toolSearch }) => sum + (toolSearch ? 1 + MOST_SEARCHES : 1), 0);
  const requests = evals.length * rounds * each + extra;
  if (requests > MOST_REQUESTS)
    throw new StudioError(
      "invalid",
      `That would make ${requests.toLocaleString("en")} requests, and a run can make 2,000. Choose fewer models or times.`,
    );
  return { attempts: evals.length * rounds * offered.length, requests };
}
