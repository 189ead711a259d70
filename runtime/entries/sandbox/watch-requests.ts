import { setTimeout as sleep } from "node:timers/promises";
import type { Mask } from "../../definition/mask";
import type { Recorder } from "../../outbound/recorder";
import { RequestLog } from "../../outbound/request-log";
import type { CallInfo, RequestWatch, Trace } from "../../server/call";

/** In a sandbox every call's requests are logged, and those of a playground run are also recorded whole. */
export function watchRequests({ record }: CallInfo, mask: Mask, recorder: Recorder): RequestWatch {
  const [{ step, exchanges }, recording] = [new RequestLog(mask), record ? recorder.begin() : undefined];
  const gather = async (): Promise<Pick<Trace, "requests" | "recording">> => {
    // The wait lets the log's copy of the last answer, which is read beside the handler's own, catch up.
    if (exchanges.length > 0) await sleep(0);
    return { requests: exchanges.length > 0 ? exchanges : undefined, recording: await recording?.finish() };
  };
  return {
    steps: recording ? [recording.step, step] : [step],
    finish: () => (recording || exchanges.length > 0 ? gather() : undefined),
  };
}
