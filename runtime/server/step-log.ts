import { limits } from "../definition/limits";
import { type Mask, shorten } from "../definition/mask";
import type { Placed, Step } from "./call";
import { currentCall } from "./call-scope";

export interface OpenStep {
  /** It is undefined for a step past the limit. */
  index: number | undefined;
  end(more: Partial<Step>): void;
}

/** Notes one call's statements and its calls of other tools, for the call log. */
export class StepLog {
  readonly steps: Step[] = [];
  /** How many steps and requests came after the log was full. */
  leftOut = 0;
  readonly #mask: Mask;
  #count = 0;

  constructor(mask: Mask) {
    this.#mask = mask;
  }

  /** Where a step or a request that begins now belongs. */
  place(): Placed {
    return { order: this.#count++, within: currentCall()?.within };
  }

  begin(fields: Omit<Step, keyof Placed | "durationMs">): OpenStep {
    if (this.steps.length >= limits.loggedSteps) {
      this.leftOut++;
      return { index: undefined, end() {} };
    }
    const [step, started] = [{ ...this.#safe(fields), ...this.place() } as Step, performance.now()];
    return {
      index: this.steps.push(step) - 1,
      end: (more) => void Object.assign(step, this.#safe(more), { durationMs: performance.now() - started }),
    };
  }

  #safe(fields: Partial<Step>): Partial<Step> {
    const safe = ([key, value]: [string, unknown]): [string, unknown] => [
      key,
      typeof value === "string" && key !== "type" ? shorten(this.#mask(value), limits.loggedStepText) : value,
    ];
    return Object.fromEntries(Object.entries(fields).map(safe));
  }
}
