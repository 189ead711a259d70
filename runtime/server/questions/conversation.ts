import { randomUUID } from "node:crypto";
import { type InputRequests, type InputRequiredResult, inputRequired } from "@modelcontextprotocol/server";
import { limits } from "../../definition/limits";
import { callerSubject, type Platform } from "../call";
import { isNestedConfirmation } from "../chaining";
import type { Exchange } from "../context";
import { withDeadline } from "../deadline";
import { CallFailure } from "../failure";
import type { Question } from "./question";
import { type Memory, NO_MEMORY, Round } from "./round";
import { bindingOf, openState, sealState } from "./state";

export interface Conversation<T> {
  exchange: Exchange;
  /** The item and the arguments, as the client sent them. */
  subject: unknown;
  /** Answers count only with the state that asked for them, and each state only once. */
  singleUse: boolean;
  /** The time limit of each run. */
  timeoutMs: number;
  run(round: Round, signal: AbortSignal): Promise<T>;
  /** Takes over a call whose handler has asked to go on as a task. */
  detach?(memory: Memory): Promise<T>;
}

function newRound(exchange: Exchange, memory: Memory): Round {
  return new Round(memory, exchange.mayAsk ? exchange.client.capabilities : {});
}

/** The time limit is for each run, so the wait for a person is not counted. Undefined means that it has questions. */
async function runOnce<T>({ exchange, run, timeoutMs, detach }: Conversation<T>, round: Round): Promise<T | undefined> {
  const racing = (signal: AbortSignal): Promise<T | undefined> => Promise.race([run(round, signal), round.stalled]);
  const result = await withDeadline(timeoutMs, exchange.request.signal, racing);
  return result ?? (round.questions.size === 0 ? detach?.(round.memory()) : undefined);
}

async function askDirectly({ request }: Exchange, { method, params }: Question): Promise<unknown> {
  const sent = params.mode === "url" ? { ...params, elicitationId: randomUUID() } : params;
  try {
    return await request.send({ method, params: sent }, { signal: request.signal, timeout: limits.answerMs });
  } catch (error) {
    if (request.signal.aborted) throw new CallFailure("cancelled", "The client cancelled the call.");
    throw new CallFailure("error", `The client did not answer the question: ${(error as Error).message}`);
  }
}

/** A 2025 client is asked while its request is open. The handler restarts all the same, so it acts alike in both eras. */
async function converseInOneRequest<T>(conversation: Conversation<T>): Promise<T> {
  const { exchange } = conversation;
  for (let memory = NO_MEMORY; ; ) {
    const round = newRound(exchange, memory);
    const result = await runOnce(conversation, round);
    if (result !== undefined) return result;
    memory = round.memory();
    const asking = [...round.questions].map(
      async ([key, question]): Promise<[string, unknown]> => [key, await askDirectly(exchange, question)],
    );
    memory.answers.push(...(await Promise.all(asking)));
  }
}

async function recall<T>(
  { exchange, singleUse }: Conversation<T>,
  binding: () => string,
  key: Uint8Array,
  platform: Platform,
): Promise<Memory> {
  const sealed = exchange.request.requestState<string>();
  const responses = Object.entries(exchange.request.inputResponses ?? {});
  // A client may answer ahead of being asked, but not for a person whose consent is the point.
  if (sealed === undefined)
    return { ...NO_MEMORY, answers: singleUse ? [] : responses.filter(([name]) => !isNestedConfirmation(name)) };
  const state = openState(key, binding(), sealed);
  const holdsConsent = singleUse || [...state.asked, ...state.answers.map(([name]) => name)].some(isNestedConfirmation);
  if (holdsConsent && !(await platform.claim(state.id, limits.answerMs))) {
    throw new CallFailure("declined", "This confirmation has been used already, so the tool did not run again.");
  }
  return { ...state, answers: [...state.answers, ...responses.filter(([name]) => state.asked.includes(name))] };
}

/** A task's memory goes to its runner, and never to a client, so it is not sealed. */
async function converseAsTask<T>(conversation: Conversation<T>, memory: Memory): Promise<T | InputRequiredResult> {
  const round = newRound(conversation.exchange, memory);
  const result = await runOnce(conversation, round);
  const inputRequests = Object.fromEntries(round.questions) as InputRequests;
  return result ?? inputRequired({ inputRequests, requestState: JSON.stringify(round.memory()) });
}

/** Runs a call until it has a result or, for a modern client, questions to send back. */
export async function converse<T>(
  conversation: Conversation<T>,
  key: Uint8Array,
  platform: Platform,
): Promise<T | InputRequiredResult> {
  const { exchange, subject } = conversation;
  if (exchange.info.task) return converseAsTask(conversation, exchange.info.task.memory);
  if (!exchange.modern) return converseInOneRequest(conversation);
  const binding = (): string => bindingOf(callerSubject(exchange.info.caller), exchange.request.method, subject);
  const round = newRound(exchange, await recall(conversation, binding, key, platform));
  const result = await runOnce(conversation, round);
  if (result !== undefined) return result;
  const inputRequests = Object.fromEntries(round.questions) as InputRequests;
  return inputRequired({
    inputRequests,
    requestState: sealState(key, binding(), round.memory(), exchange.info.version),
  });
}
