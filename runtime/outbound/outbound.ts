import { currentCall } from "../server/call-scope";

type Input = Parameters<typeof fetch>[0];

/** Sees or changes one request on its way out, and passes it on with `next`. */
export type OutboundStep = (input: Input, init: RequestInit | undefined, next: typeof fetch) => Promise<Response>;

let network: typeof fetch | undefined;
let standIn: typeof fetch | undefined;

/** Every request that a handler makes with `fetch` passes here, through the steps of the call that made it. */
function outbound(input: Input, init?: RequestInit): Promise<Response> {
  const steps = currentCall()?.steps ?? [];
  const from =
    (index: number): typeof fetch =>
    (input, init) =>
      steps[index]?.(input, init, from(index + 1)) ?? (standIn ?? (network as typeof fetch))(input, init);
  return from(0)(input, init);
}

const routedFetch: typeof fetch = async (input, init) => outbound(input, init);

/** This is false once an author's code has wrapped `fetch`, since a wrapper may give another answer than the steps saw. */
export const isFetchOurs = (): boolean => globalThis.fetch === routedFetch;

/** Takes over `fetch`, once. A program that embeds an export keeps its own until a call has a step. */
export function routeFetch(): void {
  if (network) return;
  network = globalThis.fetch;
  globalThis.fetch = routedFetch;
}

/** While `work` runs, `answer` takes the place of the network for the whole process. */
export async function withoutNetwork<T>(answer: typeof fetch, work: () => Promise<T>): Promise<T> {
  routeFetch();
  standIn = answer;
  try {
    return await work();
  } finally {
    standIn = undefined;
  }
}

/** Puts a last step before the network, for every request of the process, in a call or not. */
export function wrapNetwork(wrap: (network: typeof fetch) => typeof fetch): void {
  routeFetch();
  network = wrap(network as typeof fetch);
}
