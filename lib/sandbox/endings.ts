import type { SourceLocation } from "@/runtime/bundle/interface";
import type { Outcome } from "@/runtime/server/call";

/** Why a sandbox ended, worded for the callers that it leaves without an answer. */
export interface Ending {
  outcome: Outcome;
  message: string;
}

export const STOPPED: Ending = { outcome: "crashed", message: "The server was stopped." };

export const outOfMemory = (limitBytes: number): Ending => ({
  outcome: "out_of_memory",
  message: `The server used more than its ${limitBytes / 1024 / 1024} MB of memory and was stopped.`,
});

export class StartFailure extends Error {
  readonly outcome: Outcome;
  /** The handler that was loading. */
  readonly file: string | undefined;
  readonly location: SourceLocation | undefined;

  constructor({ outcome, message }: Ending, file?: string, location?: SourceLocation) {
    super(message);
    this.outcome = outcome;
    this.file = file;
    this.location = location;
  }
}
