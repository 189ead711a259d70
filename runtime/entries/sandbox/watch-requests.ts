import { setTimeout as sleep } from "node:timers/promises";
import type { Mask } from "../../definition/mask";
import type { Recorder } from "../../outbound/recorder";
import { RequestLog } from "../../outbound/request-log";
import type { CallInfo, RequestWatch } from "../../server/call";
import { StepLog } from "../../server/step-log";

/** In a sandbox every call's requests are logged, and those of a playground run are also recorded whole. */
export function watchRequests({ record }: CallInfo, mask: Mask, recorder: Recorder): RequestWatch {
  const log = new StepLog(mask);
  const [requests, recording] = [new RequestLog(mask, log), record ? recorder.begin() : undefined];
  const { step, exchanges } = requests;
  const gather = async (): NonNullable<ReturnType<RequestWatch["finish"]>> => {
    // The wait lets the log's copy of the last answer, which is read beside the handler's own, catch up.
    if (requests.hasCopies) await sleep(0);
    return {
      requests: exchanges.length > 0 ? exchanges : undefined,
      steps: log.steps.length > 0 ? log.steps : undefined,
      leftOut: log.leftOut || undefined,
      recording: await recording?.finish(),
    };
  };
  return {
    steps: recording ? [recording.step, step] : [step],
    log,
    finish: () => (recording || exchanges.length + log.steps.length > 0 ? gather() : undefined),
  };
}
