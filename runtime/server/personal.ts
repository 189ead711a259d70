// A caller's own variables: their stand-ins in `ctx.env`, and what happens when one is missing.

import { setTimeout as sleep } from "node:timers/promises";
import type { EnvVariable } from "../definition/types";
import type { PersonalInfo, Platform } from "./call";
import { describeCaller } from "./caller";
import type { Exchange, HandlerContext } from "./context";
import { timeLeft } from "./deadline";
import { CallFailure } from "./failure";
import { CONNECT_KEY, NOT_CONNECTED, type Round, Unsupported } from "./questions/round";

type Env = HandlerContext["env"];

const RECHECK_MS = 500;
const MOST_WAIT_MS = 45_000;

/** `code` outlasts `ctx.once`, which keeps only an error's plain members. The message begins with the variable's name. */
export const notConnected = (message: string): CallFailure =>
  Object.assign(new CallFailure("not_connected", message), { code: NOT_CONNECTED });

function lack({ info: { caller, personal } }: Exchange, name: string): CallFailure {
  if (!personal && caller.type !== "key" && caller.type !== "anonymous")
    return new CallFailure(
      "not_connected",
      `${name} is personal, and neither the admin token nor a test that runs for real has personal values.`,
    );
  if (caller.type === "user") return notConnected(`${name} is personal, and you have not connected it yet.`);
  return new CallFailure(
    "not_connected",
    `${name} is personal, and ${describeCaller(caller)}. Only a person who connects with OAuth has personal values.`,
  );
}

/** Reading a variable that the caller lacks throws, so that no request is sent without it. */
export function withPersonal(shared: Env, variables: EnvVariable[], exchange: Exchange): Env {
  const env = { ...shared };
  for (const { name, optional } of variables) {
    const value = exchange.info.personal?.values[name];
    const get = (): string | undefined => {
      if (!value?.connection && !optional) throw lack(exchange, name);
      exchange.isPersonal ||= value?.connection !== undefined;
      return value?.connection && value.standIn;
    };
    Object.defineProperty(env, name, { get, enumerable: value?.connection !== undefined });
  }
  return Object.freeze(env);
}

/** The key holds the connection that would not do, so a later run can tell whether the person has made a new one. */
const questionKey = ({ values }: PersonalInfo, name: string): string =>
  `${CONNECT_KEY}${name}-${values[name]?.connection ?? "none"}`;

/**
 * Runs `work`, and sends a person who lacks a value to the page where they connect. A client's "accept" means only that
 * it opened the page, so the next run waits a while for them to finish.
 */
export async function connecting<T>(
  personal: PersonalInfo,
  { recheck }: Platform,
  round: Round,
  signal: AbortSignal,
  contextFor: () => HandlerContext,
  work: (context: HandlerContext, round: Round) => Promise<T>,
): Promise<T> {
  const isAwaited = (): boolean =>
    Object.keys(personal.values).some((name) => round.accepted(questionKey(personal, name)));
  const until = performance.now() + Math.min(MOST_WAIT_MS, timeLeft(signal) * 0.75);
  while (isAwaited() && performance.now() < until) {
    await recheck?.(personal);
    if (isAwaited()) await sleep(RECHECK_MS, undefined, { signal });
  }
  const context = contextFor();
  try {
    return await work(context, round);
  } catch (error) {
    if ((error as NodeJS.ErrnoException)?.code !== NOT_CONNECTED) throw error;
    const { message } = error as Error;
    await recheck?.(personal);
    const key = questionKey(personal, message.split(" ", 1)[0] as string);
    await context.elicit({ key, url: personal.link, message: `${message} Connect it on this page.` }).catch((fault) => {
      if (!(fault instanceof Unsupported)) throw fault;
    });
    throw new CallFailure("not_connected", `${message} Open ${personal.link} to connect it, and then try again.`);
  }
}
