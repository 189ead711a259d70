import type { JsonObject } from "../../definition/json";
import { allParameterNames } from "../../definition/sql";
import type { Step } from "../../server/call";
import { currentCall } from "../../server/call-scope";
import type { OpenStep } from "../../server/step-log";

type Phase = "waitMs" | "connectMs" | "queryMs";

/** Puts a statement in its call's trace, with the time that each phase took. It begins with the wait for a connection. */
export class StatementTimer {
  readonly #step: OpenStep | undefined;
  readonly #times: Record<Phase, number> = { waitMs: 0, connectMs: 0, queryMs: 0 };
  #phase: Phase = "waitMs";
  #since = performance.now();

  constructor(query: string, args: JsonObject) {
    const log = currentCall()?.log;
    const values = log ? allParameterNames(query).map((name) => [name, args[name] ?? null]) : [];
    const json = JSON.stringify(Object.fromEntries(values), (_key, value) =>
      typeof value === "bigint" ? String(value) : value,
    );
    this.#step = log?.begin({ type: "sql", name: query, arguments: values.length > 0 ? json : undefined });
  }

  enter(phase: Phase): void {
    const now = performance.now();
    this.#times[this.#phase] += now - this.#since;
    [this.#phase, this.#since] = [phase, now];
  }

  end(outcome: Pick<Step, "result" | "error">): void {
    this.enter(this.#phase);
    this.#step?.end({ ...outcome, ...this.#times });
  }
}
